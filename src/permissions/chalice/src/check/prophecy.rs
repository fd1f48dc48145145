//! A `ghost const` has its value before it is assigned. That is only sound if neither the value
//! nor the way to the assignment can depend on it, so nothing may flow from ghost state to there.

use heaplight_source::Refusal;

use crate::typed::{MU, Program, Statement, StatementKind, Term, TermKind, Type, substatements};

pub fn find_circular(program: &Program) -> Option<Refusal> {
    let statements = || program.methods.iter().flat_map(|method| substatements(&method.body));
    let mut has_prophecy = false;
    for statement in statements() {
        if let StatementKind::Declare(local) = &statement.kind
            && local.prophecy
        {
            has_prophecy = true;
            // A new object differs from all references so far, so none of them can foretell it.
            if has_references(&local.ty) {
                let feature = "A `ghost const` that is assigned a reference later";
                return Some(crate::unsupported(statement.span, feature));
            }
        }
    }
    if !has_prophecy {
        return None;
    }
    let through_functions = functions_reveal_ghosts(program);
    let is_tainted = |term: &&Term| {
        is_ghost(program, term) || through_functions && matches!(term.kind, TermKind::Apply(_))
    };
    // The contract of an external method stands for its code.
    let external = program.methods.iter().filter(|method| program.classes[method.class].external);
    let promised = external.flat_map(|method| &method.contract.postconditions);
    let mut used = statements()
        .flat_map(|it| decisive_terms(program, it))
        .chain(promised)
        .flat_map(Term::subterms);
    let feature = "Beside a `ghost const` that is assigned later, code that depends on ghost state";
    used.find(is_tainted).map(|term| crate::unsupported(term.span, feature))
}

fn has_references(ty: &Type) -> bool {
    match ty {
        Type::Sequence(element) => has_references(element),
        _ => matches!(ty, Type::Object | Type::Class(_) | Type::Token(_)),
    }
}

/// Levels count as ghost state, as bounds and debts decide them.
fn is_ghost(program: &Program, term: &Term) -> bool {
    match &term.kind {
        TermKind::Local(local) => local.modifiers.ghost,
        TermKind::Read(field) => *field == MU || program.fields[field.0].modifiers.ghost,
        TermKind::Assigned(_) | TermKind::WaitLevel => true,
        _ => false,
    }
}

/// Whether the value of some function may depend on ghost state.
fn functions_reveal_ghosts(program: &Program) -> bool {
    program.functions.iter().any(|function| match &function.definition {
        Some(definition) => definition.subterms().any(|term| is_ghost(program, term)),
        None => function.contract.preconditions.iter().any(|claim| !claim.pure),
    })
}

/// The terms that decide what the code does, or what a prophecy is.
fn decisive_terms<'a>(program: &Program, statement: &'a Statement) -> Vec<&'a Term> {
    match &statement.kind {
        StatementKind::Assign(target, _) if is_ghost_variable(program, target) => Vec::new(),
        StatementKind::New { target, fields, .. } => {
            let real = fields.iter().filter(|(id, _)| !program.fields[id.0].modifiers.ghost);
            real.map(|(_, value)| value).chain(&target.operands).collect()
        }
        _ => statement.executed_terms(),
    }
}

fn is_ghost_variable(program: &Program, target: &Term) -> bool {
    is_ghost(program, target) && !matches!(&target.kind, TermKind::Local(local) if local.prophecy)
}
