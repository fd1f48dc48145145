//! Calls of the standard functions that are written in C.
//!
//! Each call gets its own copy of the body, with the spans of the call, so an error inside is
//! reported in the user's code. A parameter that is `const` takes a constant argument as it is, and
//! an `inline` body needs no function. Only a comparison shares one function among all calls.

use super::*;

/// A function of `library/` whose body is being lowered.
#[derive(Clone)]
pub struct LibraryCall<'a> {
    pub name: &'a str,
    /// Where its result goes, and where it goes on.
    pub result: Option<Operand>,
    pub end: LocationId,
}

struct Parameter<'a> {
    name: Name<'a>,
    is_const: bool,
    argument: Value,
}

impl<'a> Lowerer<'a> {
    /// For the lowering's own calls, whose arguments always fit.
    pub fn helper(&mut self, name: &str, arguments: &[Value], span: Span) -> Checked<Value> {
        Ok(self.call_body(name, arguments, span)?.expect("the library defines this function"))
    }

    /// None if the library has no such function, or one that these arguments do not fit.
    pub fn call_body(
        &mut self,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let Some(unit) = standard::definition(name) else { return Ok(None) };
        let counts = self.counts();
        let names = std::mem::take(&mut self.names);
        let tags = std::mem::take(&mut self.tags);
        let addressed =
            std::mem::replace(&mut self.addressed, unit.addressed.iter().copied().collect());
        let jumps = std::mem::take(&mut self.jumps);
        let caller = self.library_call.take();
        let result = self.instantiate(unit, arguments, span);
        self.names = names;
        self.tags = tags;
        self.addressed = addressed;
        self.jumps = jumps;
        self.library_call = caller;
        self.relocate(counts, span);
        result
    }

    fn counts(&self) -> [usize; 5] {
        let Program { functions, locations, edges, variables, objects, .. } = &self.program;
        [functions.len(), locations.len(), edges.len(), variables.len(), objects.len()]
    }

    /// Moves all that was added since the counts were taken to one place in the user's text.
    fn relocate(&mut self, counts: [usize; 5], span: Span) {
        let Program { functions, locations, edges, variables, objects, .. } = &mut self.program;
        let spans = (functions[counts[0]..].iter_mut().map(|it| &mut it.span))
            .chain(locations[counts[1]..].iter_mut().map(|it| &mut it.span))
            .chain(edges[counts[2]..].iter_mut().map(|it| &mut it.span))
            .chain(variables[counts[3]..].iter_mut().map(|it| &mut it.span))
            .chain(objects[counts[4]..].iter_mut().map(|it| &mut it.span))
            .chain(
                self.indirect_calls
                    .iter_mut()
                    .filter(|it| it.from.index() >= counts[1])
                    .map(|it| &mut it.call.span),
            );
        for place in spans.filter(|place| **place != Span::default()) {
            *place = span;
        }
    }

    fn instantiate(
        &mut self,
        unit: &'a Unit<'a>,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let Some((Item::Function(definition), prelude)) = unit.items.split_last() else {
            unreachable!("a definition follows the prelude")
        };
        self.declare_prelude(prelude, span)?;
        let base = self.specifiers(&definition.specifiers, false)?;
        let Type::Function(signature) = self.declarator(&base, &definition.declarator)?.ty else {
            unreachable!("only a function has a body")
        };
        let fits = |(ty, argument): (&Type, &Value)| match (ty, &argument.ty) {
            (Type::Float(_), Type::Pointer(_)) | (Type::Pointer(_), Type::Float(_)) => false,
            (_, given) => given.is_scalar(),
        };
        if arguments.len() != signature.parameters.len()
            || !signature.parameters.iter().zip(arguments).all(fits)
        {
            return Ok(None);
        }
        let mut parameters = Vec::new();
        for (written, argument) in functions::parameters_of(definition).iter().zip(arguments) {
            let base = self.specifiers(&written.specifiers, false)?;
            let Declared { ty, is_const, .. } = self.declarator(&base, &written.declarator)?;
            let name = written.declarator.name.expect("the library names its parameters");
            let argument = self.assignable(argument.clone(), &ty, span)?;
            parameters.push(Parameter { name, is_const, argument });
        }
        let is_inline = (definition.specifiers.iter())
            .any(|specifier| matches!(specifier, Specifier::Word(word) if word.text == "inline"));
        let value = if is_inline {
            self.inline(definition, parameters, &signature.result, span)?
        } else {
            self.call_copy(definition, parameters, &signature.result, span)?
        };
        Ok(Some(value))
    }

    /// The first call lowers the prelude. All later ones share its names.
    fn declare_prelude(&mut self, prelude: &'a [Item<'a>], span: Span) -> Checked<()> {
        if let Some(names) = &self.library_names {
            self.names = names.clone();
            return Ok(());
        }
        let first = self.globals.len();
        for item in prelude {
            if let Item::Declaration(declaration) = item {
                self.declaration(declaration)?;
            }
        }
        for global in self.globals[first..].values_mut() {
            global.span = span;
            if let Place::Variable(variable) = global.operand.place {
                self.program[variable].is_library = true;
            }
        }
        self.library_names = Some(self.names.clone());
        Ok(())
    }

    fn inline(
        &mut self,
        definition: &'a Definition<'a>,
        parameters: Vec<Parameter<'a>>,
        ty: &Type,
        span: Span,
    ) -> Checked<Value> {
        let first = self.program.variables.len();
        let result = (*ty != Type::Void).then(|| self.temporary(ty, span));
        for Parameter { name, is_const, argument } in parameters {
            let symbol = if is_const {
                let argument = self.settle(argument, span)?;
                Symbol::Constant(Value {
                    expression: self.repeatable(argument.expression, span),
                    ..argument
                })
            } else {
                let target = self.temporary(&argument.ty, span);
                self.emit(Action::Assign { target, value: argument.expression }, span);
                Symbol::Automatic(Operand::new(argument.ty, Place::Variable(target)))
            };
            self.names.declare(name.text, symbol);
        }
        let end = self.location();
        let value = self.body(definition, result, ty, end, span)?;
        let owner = Some(self.function());
        for variable in &mut self.program.variables[first..] {
            variable.is_temporary |= variable.owner == owner;
        }
        Ok(value)
    }

    /// Gives the result. That of a body with one `return`, at its end, is just the expression.
    fn body(
        &mut self,
        definition: &'a Definition<'a>,
        result: Option<VariableId>,
        ty: &Type,
        end: LocationId,
        span: Span,
    ) -> Checked<Value> {
        let name = definition.declarator.name.map_or("", |name| name.text);
        let operand = result.map(|result| Operand::new(ty.clone(), Place::Variable(result)));
        self.library_call = Some(LibraryCall { name, result: operand.clone(), end });
        self.in_block(span, |this| {
            let (last, others) = definition.body.split_last().expect("no body is empty");
            this.statements(others)?;
            if let Command::Return(Some(expr)) = &*last.command
                && this.program[end].incoming.is_empty()
            {
                let value = this.value(expr)?;
                return this.assignable(value, ty, span);
            }
            this.statements(std::slice::from_ref(last))?;
            this.join(end, span);
            operand.map_or(Ok(this.constant(0, ty)), |operand| this.read(operand, span))
        })
    }

    fn call_copy(
        &mut self,
        definition: &'a Definition<'a>,
        mut parameters: Vec<Parameter<'a>>,
        ty: &Type,
        span: Span,
    ) -> Checked<Value> {
        let name = definition.declarator.name.map_or("", |name| name.text);
        let is_shared = self.options.purpose == Purpose::Equivalence;
        let is_fixed = |parameter: &mut Parameter| match parameter.argument.expression.kind {
            _ if is_shared || !parameter.is_const => false,
            ExpressionKind::Address { object, .. } => {
                !matches!(self.program[object].kind, ObjectKind::Local(_))
            }
            ref other => matches!(other, ExpressionKind::Constant(_)),
        };
        for Parameter { name, argument, .. } in parameters.extract_if(.., is_fixed) {
            self.names.declare(name.text, Symbol::Constant(argument));
        }
        let callee = match self.library_functions.get(name) {
            Some(&known) if is_shared => known,
            _ => self.define_copy(definition, &parameters, ty, span)?,
        };
        self.library_functions.insert(name, callee);
        let arguments = parameters.into_iter().map(|it| it.argument.expression).collect();
        if *ty == Type::Void {
            self.emit(Action::Call { callee, arguments, target: None }, span);
            return Ok(self.constant(0, ty));
        }
        Ok(self.produce(ty, span, |target| Action::Call {
            callee,
            arguments,
            target: Some(target),
        }))
    }

    fn define_copy(
        &mut self,
        definition: &'a Definition<'a>,
        parameters: &[Parameter<'a>],
        ty: &Type,
        span: Span,
    ) -> Checked<FunctionId> {
        let name = definition.declarator.name.map_or("", |name| name.text);
        let function = self.new_function(name, span);
        for Parameter { name, argument, .. } in parameters {
            let variable = self.new_variable(*name, &argument.ty, Some(function));
            self.program[function].parameters.push(variable);
            let operand = Operand::new(argument.ty.clone(), Place::Variable(variable));
            self.names.declare(name.text, Symbol::Automatic(operand));
        }
        let result = Name { text: &format!("{name}()"), span };
        let result = (*ty != Type::Void).then(|| self.new_variable(result, ty, Some(function)));
        self.program[function].result = result;
        self.program[function].is_library = true;
        let at = std::mem::replace(&mut self.at, self.program[function].entry);
        let mode = std::mem::replace(&mut self.mode, Mode::Running);
        let end = self.location();
        let value = self.body(definition, result, ty, end, span)?.expression;
        if let Some(target) = result.filter(|&result| self.program.read(result) != value) {
            self.emit(Action::Assign { target, value }, span);
        }
        self.join(self.program[function].exit, span);
        self.at = at;
        self.mode = mode;
        Ok(function)
    }
}
