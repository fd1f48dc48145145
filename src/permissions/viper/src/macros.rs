//! Macro expansion. Names that a macro's body declares are renamed, so they capture nothing.

use std::rc::Rc;

use heaplight_ivl::Name;
use heaplight_source::{Diagnostic, Span, limits};
use rustc_hash::FxHashMap;

use crate::syntax::*;

type Expanded<T = ()> = Result<T, Diagnostic>;

pub fn expand_program(program: &mut Program) -> Expanded {
    let mut expander = Expander::new(&program.macros)?;
    let members = program.predicates.iter().chain(&program.functions).chain(&program.methods);
    let names = members.map(|member| &member.name).chain(program.fields.iter().map(|it| &it.name));
    for name in names.chain(program.domains.iter().map(|domain| &domain.name)) {
        if let Some(definition) = expander.macros.get(&name.name) {
            return Err(clash(&definition.name, name));
        }
    }
    for axiom in program.domains.iter_mut().flat_map(|domain| &mut domain.axioms) {
        expander.expression(&mut axiom.body)?;
    }
    let members = program.predicates.iter_mut().chain(&mut program.functions);
    members.chain(&mut program.methods).try_for_each(|member| expander.member(member))
}

pub fn expand_expression(macros: &[Macro], expression: &mut Expression) -> Expanded {
    Expander::new(macros)?.expression(expression)
}

fn error(span: Span, message: String) -> Diagnostic {
    Diagnostic::error("parser.error", span, message)
}

fn clash(new: &Identifier, old: &Identifier) -> Diagnostic {
    error(new.span, format!("The name `{new}` is already taken."))
        .with_note(old.span, "It is also declared here.")
}

#[derive(Default)]
struct Expander {
    macros: FxHashMap<Name, Rc<Macro>>,
    /// The macros whose bodies are being expanded.
    active: Vec<Name>,
    uses: usize,
    nodes: usize,
    depth: usize,
}

/// What one use of a macro puts in place of the names in its body.
struct Use {
    arguments: FxHashMap<Name, Expression>,
    renamed: FxHashMap<Name, Name>,
    number: usize,
    span: Span,
}

impl Expander {
    fn new(macros: &[Macro]) -> Expanded<Expander> {
        let mut expander = Expander::default();
        macros.iter().try_for_each(|definition| expander.define(definition))?;
        Ok(expander)
    }

    fn define(&mut self, definition: &Macro) -> Expanded {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        for (index, parameter) in parameters.iter().enumerate() {
            if let Some(earlier) = parameters[..index].iter().find(|it| it.name == parameter.name) {
                return Err(clash(parameter, earlier));
            }
        }
        if let Body::Block(block) = &definition.body
            && let Some(inner) = definitions(block).first()
        {
            return Err(error(inner.name.span, "A macro cannot be defined inside a macro.".into()));
        }
        match self.macros.insert(definition.name.name.clone(), Rc::new(definition.clone())) {
            Some(earlier) => Err(clash(&definition.name, &earlier.name)),
            None => Ok(()),
        }
    }

    fn member(&mut self, member: &mut Member) -> Expanded {
        let mut local = Vec::new();
        for definition in definitions(member.statements()) {
            self.define(definition)?;
            local.push(definition.name.name.clone());
        }
        if self.macros.is_empty() {
            return Ok(());
        }
        for clause in &mut member.clauses {
            let mut operands = clause.operands.iter_mut().chain(&mut clause.condition);
            operands.try_for_each(|operand| self.expression(operand))?;
        }
        match &mut member.body {
            Body::Abstract => {}
            Body::Expression(body) => self.expression(body)?,
            Body::Block(body) => self.block(body)?,
        }
        for name in local {
            self.macros.remove(&name);
        }
        Ok(())
    }

    fn nested(&mut self, span: Span, action: impl FnOnce(&mut Self) -> Expanded) -> Expanded {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(crate::too_deep(span));
        }
        action(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn block(&mut self, block: &mut Block) -> Expanded {
        for statement in std::mem::replace(block, Vec::with_capacity(block.len())) {
            self.nested(statement.span, |this| this.statement(statement, block))?;
        }
        Ok(())
    }

    fn statement(&mut self, mut statement: Statement, out: &mut Block) -> Expanded {
        match &mut statement.kind {
            StatementKind::Package(_, script) if !definitions(script).is_empty() => {
                let message = "A macro cannot be defined inside a proof script.";
                return Err(error(definitions(script)[0].name.span, message.into()));
            }
            StatementKind::Assign(targets, call) if targets.is_empty() => {
                if let Some((definition, usage)) = self.start_use(call)? {
                    return self.splice(&definition, usage, out);
                }
            }
            _ => {}
        }
        let (expressions, blocks) = statement.parts_mut();
        expressions.into_iter().try_for_each(|expression| self.expression(expression))?;
        blocks.into_iter().try_for_each(|block| self.block(block))?;
        out.push(statement);
        Ok(())
    }

    /// A macro's statements open no scope of their own.
    fn splice(&mut self, definition: &Macro, mut usage: Use, out: &mut Block) -> Expanded {
        let Body::Block(mut body) = definition.body.clone() else {
            let name = &definition.name;
            return Err(error(
                usage.span,
                format!("The macro `{name}` is an expression, not a statement."),
            ));
        };
        usage.rename_labels(&body);
        self.instantiate_block(&mut body, &mut usage)?;
        self.block(&mut body)?;
        self.active.pop();
        out.append(&mut body);
        Ok(())
    }

    fn expression(&mut self, expression: &mut Expression) -> Expanded {
        self.nested(expression.span, |this| {
            let Some((definition, mut usage)) = this.start_use(expression)? else {
                return this.operands(expression);
            };
            let Body::Expression(mut body) = definition.body.clone() else {
                let name = &definition.name;
                return Err(error(
                    usage.span,
                    format!("The macro `{name}` is a statement, not an expression."),
                ));
            };
            this.instantiate(&mut body, &mut usage)?;
            this.expression(&mut body)?;
            this.active.pop();
            *expression = body;
            Ok(())
        })
    }

    fn operands(&mut self, expression: &mut Expression) -> Expanded {
        expression.operands.iter_mut().try_for_each(|operand| self.expression(operand))
    }

    /// If the expression uses a macro, expands its arguments and marks the macro as active.
    fn start_use(&mut self, call: &mut Expression) -> Expanded<Option<(Rc<Macro>, Use)>> {
        let (Kind::Variable(name) | Kind::Call { name, .. }) = &call.kind else { return Ok(None) };
        let Some(definition) = self.macros.get(&name.name).cloned() else { return Ok(None) };
        let (name, span) = (&definition.name, call.span);
        if self.active.contains(&name.name) {
            return Err(error(
                span,
                format!("The macro `{name}` uses itself, so expanding it would never end."),
            ));
        }
        let given = matches!(call.kind, Kind::Call { .. }).then_some(call.operands.len());
        let wanted = definition.parameters.as_ref().map(Vec::len);
        if given != wanted {
            let wanted =
                wanted.map_or("no parentheses".into(), |count| crate::counted(count, "argument"));
            return Err(error(span, format!("The macro `{name}` takes {wanted}.")));
        }
        self.operands(call)?;
        let parameters = definition.parameters.iter().flatten().map(|it| it.name.clone());
        let arguments = parameters.zip(std::mem::take(&mut call.operands)).collect();
        self.active.push(name.name.clone());
        self.uses += 1;
        let usage = Use { arguments, renamed: FxHashMap::default(), number: self.uses, span };
        Ok(Some((definition, usage)))
    }

    fn count(&mut self, nodes: usize, span: Span) -> Expanded {
        self.nodes += nodes;
        let limit = limits::MACRO_EXPANSION;
        if self.nodes > limit {
            return Err(error(span, format!("Macros may expand to at most {limit} syntax nodes.")));
        }
        Ok(())
    }

    /// The copy of the body takes the span of the use, which is where Viper reports its errors.
    fn instantiate(&mut self, expression: &mut Expression, usage: &mut Use) -> Expanded {
        self.count(1, usage.span)?;
        expression.span = usage.span;
        let outer = (!expression.bound_names().is_empty()).then(|| usage.renamed.clone());
        match &mut expression.kind {
            Kind::Variable(name) => match usage.arguments.get(&name.name) {
                Some(argument) if !usage.renamed.contains_key(&name.name) => {
                    let mut size = 0;
                    argument.visit(&mut |_| size += 1);
                    self.count(size, usage.span)?;
                    *expression = argument.clone();
                    return Ok(());
                }
                _ => usage.replace(name)?,
            },
            Kind::Call { name, .. } | Kind::Member(name) | Kind::Old(Some(name)) => {
                usage.replace(name)?
            }
            Kind::Let(name) => usage.bind(name),
            Kind::Quantifier { variables, .. } | Kind::ForPermission(variables) => {
                for variable in variables.iter_mut() {
                    usage.bind(&mut variable.name);
                }
            }
            _ => {}
        }
        expression.operands.iter_mut().try_for_each(|operand| self.instantiate(operand, usage))?;
        if let Some(outer) = outer {
            usage.renamed = outer;
        }
        Ok(())
    }

    fn instantiate_block(&mut self, block: &mut Block, usage: &mut Use) -> Expanded {
        let outer = usage.renamed.clone();
        for statement in block {
            self.count(1, usage.span)?;
            statement.span = usage.span;
            match &mut statement.kind {
                StatementKind::Declare(variables, _) | StatementKind::Havoc(variables, _) => {
                    for variable in variables.iter_mut() {
                        usage.bind(&mut variable.name);
                    }
                }
                StatementKind::Label(name, _) | StatementKind::Goto(name) => usage.replace(name)?,
                StatementKind::New(_, Some(fields)) => {
                    fields.iter_mut().try_for_each(|it| usage.replace(it))?
                }
                _ => {}
            }
            let (expressions, blocks) = statement.parts_mut();
            expressions.into_iter().try_for_each(|it| self.instantiate(it, usage))?;
            blocks.into_iter().try_for_each(|it| self.instantiate_block(it, usage))?;
        }
        usage.renamed = outer;
        Ok(())
    }
}

impl Use {
    fn bind(&mut self, name: &mut Identifier) {
        let fresh: Name = format!("{}#{}", name.name, self.number).into();
        self.renamed.insert(std::mem::replace(&mut name.name, fresh.clone()), fresh);
        name.span = self.span;
    }

    /// Labels can be used before they are declared, so they are renamed first.
    fn rename_labels(&mut self, body: &Block) {
        visit_statements(body, &mut |statement| {
            if let StatementKind::Label(name, _) = &statement.kind
                && !self.arguments.contains_key(&name.name)
            {
                self.bind(&mut name.clone());
            }
        });
    }

    /// Substitutes in a place where only a name can stand.
    fn replace(&self, name: &mut Identifier) -> Expanded {
        name.span = self.span;
        match (self.renamed.get(&name.name), self.arguments.get(&name.name)) {
            (Some(renamed), _) => name.name = renamed.clone(),
            (_, Some(Expression { kind: Kind::Variable(given), .. })) => *name = given.clone(),
            (_, Some(other)) => {
                return Err(error(
                    other.span,
                    format!("The macro needs a name for `{name}`, not an expression."),
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

fn definitions(block: &[Statement]) -> Vec<&Macro> {
    let mut found = Vec::new();
    visit_statements(block, &mut |statement| {
        if let StatementKind::Define(definition) = &statement.kind {
            found.push(definition);
        }
    });
    found
}
