//! Function definitions, and the call of `main`.

use super::*;

/// A definition whose signature is known, and whose body waits until all others are.
pub struct Body<'a> {
    definition: &'a Definition<'a>,
    function: FunctionId,
    signature: Rc<Signature>,
    /// What the file had declared so far: names and tags.
    marks: (usize, usize),
}

impl<'a> Lowerer<'a> {
    pub fn declare_function(
        &mut self,
        name: Name<'a>,
        signature: &Rc<Signature>,
        attributes: Attributes,
    ) -> Checked<usize> {
        if matches!(self.names.get_here(name.text), Some(symbol) if !matches!(symbol, Symbol::Function(..)))
        {
            return invalid(name.span, format!("`{}` is already declared here.", name.text));
        }
        let index = self.callee(name, signature);
        let callee = &mut self.callees[index];
        if callee.function.is_none() && (signature.is_prototype || !callee.signature.is_prototype) {
            callee.signature = signature.clone();
        }
        callee.attributes.never_returns |= attributes.never_returns;
        callee.attributes.is_alias |= attributes.is_alias;
        callee.is_declared = true;
        let visible = if signature.is_prototype { signature } else { &callee.signature };
        self.names.declare(name.text, Symbol::Function(index, visible.clone()));
        Ok(index)
    }

    pub fn declare_definition(
        &mut self,
        definition: &'a Definition<'a>,
    ) -> Checked<Option<Body<'a>>> {
        let base = self.specifiers(&definition.specifiers, false)?;
        let declared = self.declarator(&base, &definition.declarator)?;
        let (Some(name), Some(Layer::Function { .. }), Type::Function(signature)) =
            (definition.declarator.name, definition.declarator.layers.first(), declared.ty)
        else {
            return invalid(
                definition.declarator.span,
                "Only a function can have a body. Are its parameters missing?",
            );
        };
        let signature = self.with_old_style_types(signature, definition)?;
        let index = self.declare_function(name, &signature, declared.attributes)?;
        if self.callees[index].function.is_some() {
            return invalid(name.span, format!("`{}` is defined twice.", name.text));
        }
        let function = self.new_function(name.text, definition.span);
        self.program[function].is_exported = declared.storage != "static";
        let callee = &mut self.callees[index];
        (callee.function, callee.signature, callee.span) =
            (Some(function), signature.clone(), name.span);
        for (ty, written) in signature.parameters.iter().zip(parameters_of(definition)) {
            let name = written
                .declarator
                .name
                .unwrap_or(Name { text: "unnamed", span: written.declarator.span });
            let parameter = self.new_variable(name, ty, Some(function));
            self.program[function].parameters.push(parameter);
        }
        if self.takes_slots(&signature) {
            let slots = Name { text: "...", span: name.span };
            let slots = self.new_variable(slots, &Type::Void.pointer(), Some(function));
            self.program[function].parameters.push(slots);
        }
        let result = Name { text: &format!("{}()", name.text), span: name.span };
        let result = (signature.result != Type::Void)
            .then(|| self.new_variable(result, &signature.result, Some(function)));
        match signature.result {
            Type::Record(_) => self.program[function].parameters.extend(result),
            _ => self.program[function].result = result,
        }
        let marks = (self.names.mark(), self.tags.mark());
        Ok(Some(Body { definition, function, signature, marks }))
    }

    fn with_old_style_types(
        &mut self,
        signature: Rc<Signature>,
        definition: &'a Definition<'a>,
    ) -> Checked<Rc<Signature>> {
        let mut parameters = signature.parameters.clone();
        for declaration in &definition.parameter_types {
            let Declaration::Names { specifiers, declarators, .. } = declaration else { continue };
            let base = self.specifiers(specifiers, false)?;
            for declarator in declarators {
                let text = |declarator: &Declarator<'a>| declarator.name.map(|name| name.text);
                let Some(index) = parameters_of(definition)
                    .iter()
                    .position(|written| text(&written.declarator) == text(declarator))
                else {
                    return invalid(
                        declarator.span,
                        "This is not a parameter. Is a `{` or a `;` missing before it?",
                    );
                };
                parameters[index] = self.declarator(&base, declarator)?.ty.decayed();
            }
        }
        Ok(Rc::new(Signature { parameters, result: signature.result.clone(), ..*signature }))
    }

    pub fn define(&mut self, body: Body<'a>) -> Checked<()> {
        let Body { definition, function, signature, marks } = body;
        self.names.view_from(marks.0);
        self.tags.view_from(marks.1);
        self.addressed =
            self.unit.addressed[definition.addressed.clone()].iter().copied().collect();
        (self.at, self.jumps, self.mode) =
            (self.program[function].entry, Jumps::default(), Mode::Running);
        let mut hidden = self.program[function].parameters.iter().skip(signature.parameters.len());
        self.slots = if self.takes_slots(&signature) { hidden.next().copied() } else { None };
        let destination = hidden.next();
        self.returned =
            (signature.result.clone(), destination.map(|&pointer| self.program.read(pointer)));
        self.in_block(definition.span, |this| {
            for (index, written) in
                parameters_of(definition).iter().enumerate().take(signature.parameters.len())
            {
                this.bind_parameter(
                    written,
                    &signature.parameters[index],
                    this.program[function].parameters[index],
                )?;
            }
            this.statements(&definition.body)
        })?;
        let end = Span { start: definition.span.end.saturating_sub(1), ..definition.span };
        self.leave_without_result(end);
        self.join(self.program[function].exit, end);
        self.resolve_jumps()
    }

    fn bind_parameter(
        &mut self,
        written: &'a TypeName<'a>,
        ty: &Type,
        parameter: VariableId,
    ) -> Checked<()> {
        let Some(name) = written.declarator.name else { return Ok(()) };
        let mut ty = ty.clone();
        if matches!(&ty, Type::Pointer(target) if self.layouts.size(target).is_some_and(|size| size.as_constant().is_none()))
        {
            // Its rows have a length that an earlier parameter gives.
            ty = self.type_name(written)?.decayed();
        }
        let passed = Operand::new(ty.clone(), Place::Variable(parameter));
        if ty.is_scalar() && !self.addressed.contains(name.text) {
            return self.declare_new(name, Symbol::Automatic(passed));
        }
        let object = self.new_object(name, &ty, ObjectKind::Local(self.function()));
        let copy = Operand::new(ty, Place::Memory(self.address_of(object)));
        self.write(&copy, self.read(passed, name.span)?, name.span)?;
        self.declare_new(name, Symbol::Automatic(copy))
    }

    fn reads_parameter(&self, callee: usize, position: usize) -> bool {
        let parameter =
            self.callees[callee].function.map(|it| self.program[it].parameters[position]);
        let mut is_read = false;
        for expression in self.program.edges.iter().flat_map(|edge| edge.action.expressions()) {
            expression.for_each_variable(&mut |variable| is_read |= Some(variable) == parameter);
        }
        is_read
    }

    /// `argv` has a pointer for each argument, and then null. The strings are not modelled.
    fn argument_vector(&mut self, count: &Value, span: Span) -> Expression {
        let each = self.word(self.program.pointer.bytes());
        let end = count
            .expression
            .clone()
            .convert(self.program.pointer)
            .binary(BinaryOperator::Multiply, each.clone());
        let size = end.clone().binary(BinaryOperator::Add, each);
        let allocate = |target| Action::Allocate { target, size, storage: Storage::Stack };
        let vector = self.produce(&Type::CHAR.pointer().pointer(), span, allocate).expression;
        let writes = vec![vector.clone()];
        self.emit(
            Action::External { name: "execve".into(), arguments: writes.clone(), writes },
            span,
        );
        let address = vector.clone().binary(BinaryOperator::Advance, end);
        self.emit(Action::Store { address, value: self.word(0) }, span);
        vector
    }

    /// Its count is an input. On Linux, that includes the program's name.
    pub fn call_main(&mut self, start: Span) -> Checked<()> {
        let Some((index, _, main)) =
            self.callees.get_full("main").filter(|(.., main)| main.function.is_some())
        else {
            return invalid(start, "This program has no function `main`.");
        };
        let (signature, span) = (main.signature.clone(), main.span);
        let mut arguments = Vec::new();
        for ty in &signature.parameters {
            arguments.push(match ty {
                Type::Pointer(_) => {
                    self.approximate(ty, "the arguments of `main`", Vec::new(), span)
                }
                _ => self.input(ty, InputSource::ArgumentCount, span),
            });
        }
        if let [
            count @ Value { ty: Type::INT, .. },
            words @ Value { ty: Type::Pointer(_), .. },
            ..,
        ] = &mut arguments[..]
        {
            let least = self.constant((!self.options.has_simple_rules()).into(), &Type::INT);
            self.assume(
                count.expression.clone().binary(BinaryOperator::GreaterEqual, least.expression),
                span,
            );
            if self.reads_parameter(index, 1) && self.minds_memory() {
                words.expression = self.argument_vector(count, span);
            }
        }
        self.invoke(index, Call { arguments, spans: Vec::new(), is_used: false, span }).map(drop)
    }
}

pub fn parameters_of<'a>(definition: &'a Definition<'a>) -> &'a [TypeName<'a>] {
    match definition.declarator.layers.first() {
        Some(Layer::Function { parameters, .. }) => parameters,
        _ => &[],
    }
}
