//! A `ghost const` has its value before it is assigned. That is only sound if neither the value
//! nor the way to the assignment can depend on it, so nothing may flow from ghost state to there.

use heaplight_source::Refusal;

use crate::typed::{Program, Statement, StatementKind, Term, TermKind};

pub fn find_circular(program: &Program) -> Option<Refusal> {
    let mut flows = Flows { program, has_prophecy: false, sinks: Vec::new() };
    program.methods.iter().for_each(|method| flows.visit(&method.body));
    if !flows.has_prophecy {
        return None;
    }
    let definitions = program.functions.iter().filter_map(|function| function.definition.as_ref());
    let ghost_functions = definitions.flat_map(Term::subterms).any(|term| flows.is_ghost(term));
    let mut used = flows.sinks.iter().flat_map(|sink| sink.subterms());
    let tainted = |term: &&Term| {
        flows.is_ghost(term) || ghost_functions && matches!(term.kind, TermKind::Apply(_))
    };
    let feature = "Beside a `ghost const` that is assigned later, code that depends on ghost state";
    used.find(tainted).map(|term| crate::unsupported(term.span, feature))
}

struct Flows<'a> {
    program: &'a Program,
    has_prophecy: bool,
    /// The terms that decide what the code does, or what a prophecy is.
    sinks: Vec<&'a Term>,
}

impl<'a> Flows<'a> {
    fn is_ghost(&self, term: &Term) -> bool {
        match &term.kind {
            TermKind::Local(local) => local.modifiers.ghost,
            TermKind::Read(field) => self.program.fields[field.0].modifiers.ghost,
            TermKind::Assigned(_) => true,
            _ => false,
        }
    }

    fn visit(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Declare(local) => self.has_prophecy |= local.prophecy,
                StatementKind::Assign(target, value) => {
                    let prophecy = matches!(&target.kind, TermKind::Local(it) if it.prophecy);
                    if prophecy || !self.is_ghost(target) {
                        self.sinks.extend(target.operands.iter().chain([value]));
                    }
                }
                StatementKind::New { target, fields, .. } => {
                    let fields = fields.iter();
                    let real = fields.filter(|(id, _)| !self.program.fields[id.0].modifiers.ghost);
                    self.sinks.extend(real.map(|(_, value)| value).chain(&target.operands));
                }
                StatementKind::Call(call, _) | StatementKind::Fork(call, _) => {
                    self.sinks.extend(&call.arguments);
                }
                StatementKind::Send(terms) => self.sinks.extend(terms),
                StatementKind::Join(subject, ..)
                | StatementKind::Receive(subject, _)
                | StatementKind::Monitor(_, subject, _) => self.sinks.push(subject),
                StatementKind::If(condition, then, otherwise) => {
                    self.sinks.push(condition);
                    self.visit(then);
                    self.visit(otherwise);
                }
                StatementKind::Lock { object: subject, body, .. }
                | StatementKind::While(subject, _, body) => {
                    self.sinks.push(subject);
                    self.visit(body);
                }
                StatementKind::Block(body) => self.visit(body),
                StatementKind::Assert(_)
                | StatementKind::Assume(_)
                | StatementKind::Fold(_)
                | StatementKind::Unfold(_) => {}
            }
        }
    }
}
