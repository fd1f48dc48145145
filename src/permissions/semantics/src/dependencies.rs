//! What a member's result depends on, and a digest of it that does not change when text moves.
//!
//! A member depends on its own text, on the contracts of the methods that it calls, on the
//! functions, predicates and axioms that it can reach, and on the declarations that have no body.

use std::hash::Hash;

use heaplight_cache::{Digest, Digester};
use heaplight_ivl::{
    ExpressionKind, Function, Method, Part, Predicate, Program, Resource, StatementKind,
};
use heaplight_source::{Sources, Span};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::member::Member;

type Set<Item> = IndexSet<Item, FxBuildHasher>;

/// Members are named by their place in the order of verification.
pub(crate) struct Dependencies {
    interfaces: Vec<Summary>,
    /// Only those of methods have parts.
    bodies: Vec<Summary>,
    common: Summary,
}

struct Summary {
    digest: Digest,
    uses: Set<usize>,
}

struct Summariser<'a> {
    sources: &'a Sources,
    members: Set<Member>,
}

impl Dependencies {
    /// `settings` stands for all else that bears on a result.
    pub fn new(
        program: &Program,
        sources: &Sources,
        members: impl Iterator<Item = Member>,
        settings: impl Hash,
    ) -> Dependencies {
        let summariser = Summariser { sources, members: members.collect() };
        let interface = |&member: &Member| {
            summariser.summarise(signature(program, member), &member.interface(program))
        };
        let body = |&member: &Member| {
            let body =
                if let Member::Method(id) = member { program[id].body.as_ref() } else { None };
            let parts: Vec<_> = body.into_iter().flatten().map(Part::from).collect();
            let text = sources.text(member.span(program));
            let mut summary = summariser.summarise((body.is_some(), text.lines().next()), &parts);
            let checked = member.function(program).map(Member::Function);
            summary.uses.extend(checked.and_then(|it| summariser.members.get_index_of(&it)));
            summary
        };
        let Program { fields, wands, domain_functions, constructors, axioms, .. } = program;
        let settings = (settings, program.percentages, program.trusts_termination);
        let axioms: Vec<_> = axioms.iter().map(|axiom| Part::from(&axiom.body)).collect();
        Dependencies {
            interfaces: summariser.members.iter().map(interface).collect(),
            bodies: summariser.members.iter().map(body).collect(),
            common: summariser
                .summarise((settings, fields, wands, domain_functions, constructors), &axioms),
        }
    }

    /// The member and all whose interfaces it can reach, in the order of verification.
    pub fn closure(&self, member: usize) -> Vec<usize> {
        let direct = self.bodies[member].uses.iter().chain(&self.common.uses);
        let mut reached: Set<usize> = direct.copied().chain([member]).collect();
        let mut done = 0;
        while let Some(&next) = reached.get_index(done) {
            reached.extend(&self.interfaces[next].uses);
            done += 1;
        }
        let mut closure = Vec::from_iter(reached);
        closure.sort_unstable();
        closure
    }

    /// Equal keys mean equal results. The order is part of it, as it decides which functions are
    /// trusted, and so are the numbers by which parts refer to members.
    pub fn key(&self, member: usize) -> Digest {
        let closure = self.closure(member).into_iter();
        let interfaces: Vec<_> =
            closure.map(|other| (other == member, self.interfaces[other].digest)).collect();
        Digest::of((self.common.digest, self.bodies[member].digest, interfaces))
    }
}

impl Summariser<'_> {
    /// The text counts too: values are named after it, and names steer Z3.
    fn summarise(&self, heading: impl Hash, roots: &[Part]) -> Summary {
        let (mut digester, mut uses) = (Digester::default(), Set::default());
        let mut strays = Set::<Span>::default();
        digester.add((heading, roots));
        for root in roots {
            let base = root.span();
            digester.add(self.sources.text(base));
            for part in root.descendants() {
                let location = part.location().map(|location| location.span);
                for span in location.into_iter().chain([part.span()]) {
                    if base.contains(span) {
                        digester.add((0, span.start - base.start, span.end - base.start));
                    } else if let (number, true) = strays.insert_full(span) {
                        digester.add((1, number, self.sources.text(span)));
                    } else {
                        digester.add((2, strays.get_index_of(&span)));
                    }
                }
                uses.extend(used_by(part).and_then(|member| self.members.get_index_of(&member)));
            }
        }
        Summary { digest: digester.digest(), uses }
    }
}

/// The patterns name every field, so that a new one cannot be overlooked.
fn signature(program: &Program, member: Member) -> Digest {
    match member {
        Member::Function(id) => {
            let Function {
                name,
                parameters,
                result,
                preconditions,
                opaque,
                postconditions: _,
                body: _,
                span: _,
            } = &program[id];
            let decreases = program.decreases.get(&id).map(|it| it.condition.is_some());
            Digest::of((member, name, parameters, result, preconditions.len(), opaque, decreases))
        }
        Member::Predicate(id) => {
            let Predicate { name, parameters, body: _, span: _ } = &program[id];
            Digest::of((member, name, parameters))
        }
        Member::Method(id) => {
            let Method {
                name,
                parameters,
                results,
                preconditions,
                postconditions: _,
                body: _,
                span: _,
            } = &program[id];
            Digest::of((name, parameters, results, preconditions.len(), member.function(program)))
        }
    }
}

fn used_by(part: Part) -> Option<Member> {
    match part {
        Part::Expression(it) if let ExpressionKind::Apply { function, .. } = *it.kind => {
            Some(Member::Function(function))
        }
        Part::Statement(it) if let StatementKind::Call { method, .. } = *it.kind => {
            Some(Member::Method(method))
        }
        _ => match part.location()?.resource {
            Resource::Predicate(predicate) => Some(Member::Predicate(predicate)),
            Resource::Field(_) | Resource::Wand(_) => None,
        },
    }
}
