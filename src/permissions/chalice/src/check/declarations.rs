//! Three passes over the declarations: names, then signatures, then bodies.

use heaplight_ivl::{FieldId, FunctionId, MethodId, Name, PredicateId};
use heaplight_source::Span;

use super::{Checker, IMMUTABLE, Member, Place, stand_in};
use crate::syntax::{self, Binding, Clause, Declaration, Expression, Identifier, MemberKind};
use crate::syntax::{Modifiers, Signature};
use crate::typed::{self, Class, Contract, Field, Local, Predicate, Routine, Term, TermKind, Type};

impl Checker {
    pub(super) fn check_declarations(&mut self, declarations: &[Declaration]) {
        for (name, ty) in [("mu", Type::Level), ("joinable", Type::Bool)] {
            self.program.fields.push(Field { name: name.into(), ty, modifiers: IMMUTABLE });
        }
        for declaration in declarations {
            self.name_class(declaration);
        }
        if !self.errors.is_empty() {
            return;
        }
        for (class, declaration) in declarations.iter().enumerate() {
            self.class = class;
            match declaration {
                Declaration::Class { members, .. } => {
                    for member in members {
                        self.type_member(member);
                    }
                }
                Declaration::Channel { parameters, .. } => {
                    self.report_repeated(parameters.iter().map(|parameter| &parameter.name));
                    self.program.classes[class].message = Some(self.parameters(parameters));
                }
            }
        }
        for (class, declaration) in declarations.iter().enumerate() {
            self.class = class;
            match declaration {
                Declaration::Class { members, .. } => {
                    for member in members {
                        self.check_member(member);
                    }
                }
                Declaration::Channel { condition, span, .. } => {
                    self.program.features.levels = true;
                    if let Some(condition) = condition {
                        self.invariant(condition, *span, Place::WhereClause);
                    }
                }
            }
        }
    }

    fn name_class(&mut self, declaration: &Declaration) {
        let (name, external, members, message) = match declaration {
            Declaration::Class { name, external, members } => (name, *external, &**members, None),
            Declaration::Channel { name, .. } => (name, false, &[][..], Some(Vec::new())),
        };
        self.class = self.program.classes.len();
        if self.classes.insert(name.name.clone(), self.class).is_some() {
            self.report(name.span, format!("`{}` is declared twice.", name.name));
        }
        self.members.insert((self.class, "mu".into()), Member::Field(typed::MU));
        self.program.classes.push(Class {
            name: name.name.clone(),
            external,
            fields: Vec::new(),
            invariants: Vec::new(),
            invariant_span: name.span,
            message,
        });
        for member in members {
            self.name_member(member);
        }
    }

    fn name_member(&mut self, syntax::Member { kind, span }: &syntax::Member) {
        let (class, span) = (self.class, *span);
        match kind {
            MemberKind::Fields(modifiers, fields) => {
                for Binding { name, .. } in fields {
                    let id = FieldId(self.program.fields.len());
                    self.add_member(name, Member::Field(id));
                    self.program.classes[class].fields.push(id);
                    let (name, modifiers) = (name.name.clone(), *modifiers);
                    self.program.fields.push(Field { name, ty: Type::Any, modifiers });
                }
            }
            MemberKind::Invariant(_) => {}
            MemberKind::Predicate(name, _) => {
                let id = PredicateId(self.program.predicates.len());
                let name = self.add_member(name, Member::Predicate(id));
                self.program.predicates.push(Predicate { name, span, body: stand_in(span) });
            }
            MemberKind::Function { signature, .. } => {
                let id = FunctionId(self.program.functions.len());
                let function = self.routine(signature, Member::Function(id), span);
                self.program.functions.push(function);
            }
            MemberKind::Method { signature, .. } => {
                let id = MethodId(self.program.methods.len());
                let method = self.routine(signature, Member::Method(id), span);
                self.program.methods.push(method);
            }
        }
    }

    /// Gives the member's full name.
    fn add_member(&mut self, Identifier { name, span }: &Identifier, member: Member) -> Name {
        let owner = self.program.classes[self.class].name.clone();
        if self.members.insert((self.class, name.clone()), member).is_some() {
            self.report(*span, format!("`{owner}` already has a member `{name}`."));
        }
        format!("{owner}.{name}").into()
    }

    fn routine(&mut self, signature: &Signature, member: Member, span: Span) -> Routine {
        Routine {
            name: self.add_member(&signature.name, member),
            name_span: signature.name.span,
            class: self.class,
            span,
            parameters: Vec::new(),
            results: Vec::new(),
            contract: Contract::default(),
            definition: None,
            body: Vec::new(),
        }
    }

    fn own_member(&self, name: &Identifier) -> Member {
        self.members[&(self.class, name.name.clone())]
    }

    fn own_routine(&mut self, signature: &Signature) -> &mut Routine {
        match self.own_member(&signature.name) {
            Member::Function(id) => &mut self.program.functions[id.0],
            Member::Method(id) => &mut self.program.methods[id.0],
            _ => unreachable!("a signature belongs to a function or a method"),
        }
    }

    fn type_member(&mut self, member: &syntax::Member) {
        let (signature, named, results) = match &member.kind {
            MemberKind::Fields(_, fields) => {
                for Binding { name, ty } in fields {
                    if let Member::Field(id) = self.own_member(name) {
                        self.program.fields[id.0].ty = self.resolve_type(ty.as_ref());
                    }
                }
                return;
            }
            MemberKind::Function { signature, result, .. } => {
                let ty = self.resolve_type(Some(result));
                (signature, &[][..], vec![plain_local("result".into(), ty, IMMUTABLE)])
            }
            MemberKind::Method { signature, results, .. } => {
                (signature, &**results, self.bindings(results, Modifiers::default()))
            }
            MemberKind::Invariant(_) | MemberKind::Predicate(..) => return,
        };
        self.report_repeated(signature.parameters.iter().chain(named).map(|it| &it.name));
        let parameters = self.parameters(&signature.parameters);
        let routine = self.own_routine(signature);
        (routine.parameters, routine.results) = (parameters, results);
    }

    fn bindings(&mut self, bindings: &[Binding], modifiers: Modifiers) -> Vec<Local> {
        let local = |Binding { name, ty }: &Binding| {
            plain_local(name.name.clone(), self.resolve_type(ty.as_ref()), modifiers)
        };
        bindings.iter().map(local).collect()
    }

    /// `this`, and then the written parameters.
    fn parameters(&mut self, bindings: &[Binding]) -> Vec<Local> {
        let this = plain_local("this".into(), Type::Class(self.class), IMMUTABLE);
        [this].into_iter().chain(self.bindings(bindings, IMMUTABLE)).collect()
    }

    fn start_member(&mut self, parameters: Vec<Local>, place: Place) {
        self.locals.clear();
        self.declared.clear();
        self.namesakes.clear();
        self.place = place;
        self.add_locals(parameters);
    }

    fn add_locals(&mut self, locals: Vec<Local>) {
        for local in locals {
            self.namesakes.entry(local.name.clone()).or_insert(1);
            self.locals.entry(local.name.clone()).or_default().push(local);
        }
    }

    fn check_member(&mut self, member: &syntax::Member) {
        match &member.kind {
            MemberKind::Fields(..) => {}
            MemberKind::Invariant(it) => self.invariant(it, member.span, Place::MonitorInvariant),
            MemberKind::Predicate(name, body) => {
                let this = self.parameters(&[]);
                self.start_member(this, Place::Predicate);
                if let Member::Predicate(id) = self.own_member(name) {
                    self.program.predicates[id.0].body = self.claim(body);
                }
            }
            MemberKind::Function { signature, body, is_static, .. } => {
                self.function(signature, body.as_ref());
                if *is_static {
                    self.check_static(signature);
                }
            }
            MemberKind::Method { signature, body, .. } => {
                let (preconditions, results) = self.preconditions(signature, Place::Precondition);
                self.place = Place::Method;
                self.add_locals(results);
                let contract = Contract { preconditions, ..self.contract(&signature.clauses) };
                let body = self.block(body);
                let method = self.own_routine(signature);
                (method.contract, method.body) = (contract, body);
            }
        }
    }

    fn invariant(&mut self, claim: &Expression, span: Span, place: Place) {
        let message = self.program.classes[self.class].message.clone();
        let parameters = message.unwrap_or_else(|| self.parameters(&[]));
        self.start_member(parameters, place);
        let claim = self.claim(claim);
        self.program.features.history |= claim.mentions(|kind| matches!(kind, TermKind::Old));
        let class = &mut self.program.classes[self.class];
        let first = if class.invariants.is_empty() { span } else { class.invariant_span };
        class.invariant_span = first.to(span);
        class.invariants.push(claim);
    }

    /// Starts on a routine. Gives its preconditions, and its results, which are not yet in scope.
    fn preconditions(&mut self, signature: &Signature, place: Place) -> (Vec<Term>, Vec<Local>) {
        let routine = self.own_routine(signature);
        let (parameters, results) = (routine.parameters.clone(), routine.results.clone());
        self.start_member(parameters, place);
        // A variable that a precondition binds must not take the name of a result.
        self.namesakes.extend(results.iter().map(|result| (result.name.clone(), 1)));
        let claims = signature.clauses.iter().filter_map(|clause| match clause {
            Clause::Requires(claim) => Some(self.claim(claim)),
            _ => None,
        });
        (claims.collect(), results)
    }

    fn function(&mut self, signature: &Signature, body: Option<&Expression>) {
        let (preconditions, results) = self.preconditions(signature, Place::Function);
        let definition = body.map(|body| self.expression_of(body, &results[0].ty));
        self.place = Place::FunctionPostcondition;
        self.add_locals(results);
        let contract = Contract { preconditions, ..self.contract(&signature.clauses) };
        for claim in contract.postconditions.iter().filter(|claim| !claim.pure) {
            self.report(claim.span, "The postcondition of a function cannot hold permissions.");
        }
        for object in &contract.lock_changes {
            self.report(object.span, "A function changes no locks, so it has no `lockchange`.");
        }
        let function = self.own_routine(signature);
        (function.contract, function.definition) = (contract, definition);
    }

    /// In a static function, `this` is at most the receiver of another function.
    fn check_static(&mut self, signature: &Signature) {
        let Routine { contract, definition, .. } = &*self.own_routine(signature);
        let parts = contract.preconditions.iter().chain(&contract.postconditions).chain(definition);
        let found = parts
            .flat_map(Term::subterms)
            .flat_map(|term| {
                term.operands.iter().skip(usize::from(matches!(term.kind, TermKind::Apply(_))))
            })
            .chain(definition)
            .find(|term| term.is_this())
            .map(|term| term.span);
        if let Some(span) = found {
            self.report(span, "A static function cannot use `this`, or its fields.");
        }
    }

    /// All clauses but the preconditions.
    pub(super) fn contract(&mut self, clauses: &[Clause]) -> Contract {
        let mut contract = Contract::default();
        for clause in clauses {
            match clause {
                Clause::Requires(_) => {}
                Clause::Ensures(claim) => contract.postconditions.push(self.claim(claim)),
                Clause::Invariant(claim) => contract.invariants.push(self.claim(claim)),
                Clause::LockChange(objects) => {
                    contract.lock_changes.extend(objects.iter().map(|it| self.monitor(it)));
                }
            }
        }
        contract
    }
}

fn plain_local(name: Name, ty: Type, modifiers: Modifiers) -> Local {
    Local { name, ty, modifiers, prophecy: false }
}
