//! From a member to its passive form.
//!
//! Each field and predicate has a map of values and a map of amounts. A location gets an arbitrary
//! value when permission to it arrives, so giving permission away changes only the amounts.

mod assertion;
mod control;
mod definedness;
mod expression;
mod function;
mod heap;
mod inverse;
mod member;
mod predicate;
mod quantified;
mod scope;
mod statement;

use heaplight_ivl::{FunctionId, Program, Resource, Variable};
use heaplight_logic::{Notation, Sort, Term, Terms, subscript};
use heaplight_semantics::{Calls, Member, NodeId, Obstacle, Premises, Pure, Reason};
use heaplight_source::Span;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::passive::{Block, Command, Obligation, Passive, Rule, drop_unused_definitions};
use scope::Scope;

/// What the encoding does not cover, and where.
pub struct Unsupported(pub Obstacle, pub Span);

type Encoded<T = ()> = Result<T, Unsupported>;

pub fn encode(
    program: &Program,
    calls: &Calls,
    member: Member,
    premises: &Premises,
) -> Encoded<Passive> {
    let terms = Terms::default();
    let entry = Block {
        span: member.span(program),
        rule: Rule::Bookkeeping,
        commands: Vec::new(),
        successors: Vec::new(),
    };
    let mut encoder = Encoder {
        program,
        calls,
        premises,
        own_cycle: member.function(program).map(|function| calls.cycle(function)),
        terms: &terms,
        pure: Pure(&terms),
        passive: Passive {
            terms: terms.clone(),
            blocks: vec![entry],
            obligations: Vec::new(),
            contract_checks: 0,
            refutations: Vec::new(),
            axioms: Vec::new(),
            flow: None,
            arrivals: Vec::new(),
        },
        current: 0,
        versions: FxHashMap::default(),
        functions: IndexMap::default(),
        licences: FxHashMap::default(),
        quantified: FxHashSet::default(),
        closed: FxHashSet::default(),
        limited: FxHashMap::default(),
        unrolling: None,
    };
    encoder.member(member)?;
    encoder.axioms()?;
    drop_unused_definitions(&terms, &mut encoder.passive.blocks);
    Ok(encoder.passive)
}

struct Encoder<'a> {
    program: &'a Program,
    calls: &'a Calls,
    premises: &'a Premises,
    /// The cycle of functions that is being proved by induction.
    own_cycle: Option<usize>,
    terms: &'a Terms,
    pure: Pure<'a>,
    passive: Passive,
    /// The block that commands go to.
    current: usize,
    /// How many names have been made from each base.
    versions: FxHashMap<String, u32>,
    /// The functions that have been applied, and so need axioms, and whether each is recursive.
    functions: IndexMap<FunctionId, bool, FxBuildHasher>,
    /// The application that each licence is for.
    licences: FxHashMap<Term, Term>,
    /// The resources of the quantified permissions so far.
    quantified: FxHashSet<Resource>,
    /// The variables of the quantifiers that are done.
    closed: FxHashSet<Term>,
    /// For each function's symbol, its twin that does not unroll the definition.
    limited: FxHashMap<heaplight_logic::Symbol, heaplight_logic::Symbol>,
    /// The cycle of functions whose axiom is being written.
    unrolling: Option<usize>,
}

impl Encoder<'_> {
    /// Starts a block after the current one.
    fn begin(&mut self, rule: Rule, span: Span) {
        let rule = if span.start == span.end { Rule::Bookkeeping } else { rule };
        let next = self.passive.blocks.len();
        self.passive.blocks[self.current].successors.push(next);
        self.passive.blocks.push(Block {
            span,
            rule,
            commands: Vec::new(),
            successors: Vec::new(),
        });
        self.current = next;
    }

    /// Encodes checks on a branch of their own, so that what they assume is forgotten after them.
    fn aside(&mut self, encode: impl FnOnce(&mut Self) -> Encoded) -> Encoded {
        let fork = self.current;
        encode(self)?;
        self.current = fork;
        Ok(())
    }

    fn arrive_at(&mut self, node: NodeId) {
        self.passive.arrivals.push((node, self.current));
    }

    fn commands(&mut self) -> &mut Vec<Command> {
        &mut self.passive.blocks[self.current].commands
    }

    fn version(&mut self, base: &str) -> String {
        let base = base.split('#').next().unwrap_or_default();
        let count = self.versions.entry(base.into()).or_default();
        *count += 1;
        format!("{base}{}", subscript(*count - 1))
    }

    fn fresh(&mut self, base: &str, sort: Sort) -> Term {
        self.terms.constant(&self.version(base), sort)
    }

    /// An unknown value, which may differ for each value of the enclosing quantifiers' variables.
    fn arbitrary(&mut self, base: &str, sort: Sort, scope: &Scope) -> Term {
        self.terms.call(&self.version(base), Notation::Plain, &scope.bound, sort)
    }

    /// An unknown value for the keys, which is the same wherever it has the same description. The
    /// variables are those that the description binds.
    fn described_by(
        &self,
        base: &str,
        description: Term,
        variables: &[Term],
        keys: &[Term],
        sort: Sort,
    ) -> Term {
        let terms = self.terms;
        let standard =
            |(index, &it): (usize, &Term)| terms.variable(&format!("key#{index}"), terms[it].sort);
        let standard: Vec<_> = variables.iter().enumerate().map(standard).collect();
        let description = terms.substitute(description, variables, &standard);
        let outer = terms[description].free.iter().filter(|it| !standard.contains(it));
        let arguments: Vec<_> = outer.chain(keys).copied().collect();
        terms.call(&format!("{base}#{}", description.index()), Notation::Plain, &arguments, sort)
    }

    fn bound_variable(&mut self, base: &str, sort: Sort) -> Term {
        let shown = base.split('#').next().unwrap_or_default();
        self.terms.variable(&format!("{shown}#{}", self.version("bound")), sort)
    }

    fn define(&mut self, base: &str, value: Term) -> Term {
        let name = self.fresh(base, self.terms[value].sort);
        self.commands().push(Command::Define { name, value });
        name
    }

    /// A name for the value, unless it stands under a quantifier.
    fn abbreviate(&mut self, base: &str, value: Term, scope: &Scope) -> Term {
        if scope.bound.is_empty() && !scope.in_axiom { self.define(base, value) } else { value }
    }

    fn havoc(&mut self, variables: &[Variable], scope: &mut Scope) {
        for variable in variables {
            let value = self.fresh(&variable.name, self.pure.sort(&variable.ty));
            scope.store.insert_mut(variable.name.clone(), value);
        }
    }

    fn assume(&mut self, fact: Term, scope: &Scope) {
        self.emit(Command::Assume, fact, scope);
    }

    fn background(&mut self, fact: Term, scope: &Scope) {
        self.emit(Command::Background, fact, scope);
    }

    fn emit(&mut self, command: fn(Term) -> Command, fact: Term, scope: &Scope) {
        let fact = self.terms.implies(scope.path, fact);
        if fact != Term::TRUE {
            self.commands().push(command(fact));
        }
    }

    fn check(&mut self, condition: Term, reason: Reason, culprit: Span, scope: &Scope) {
        let condition = self.terms.implies(scope.path, condition);
        if condition != Term::TRUE {
            let obligation = self.passive.obligations.len();
            self.passive.obligations.push(Obligation {
                attempt: scope.attempt.clone(),
                reason,
                culprit,
            });
            self.commands().push(Command::Check { condition, obligation });
        }
    }

    /// Runs the encoding, and takes back the commands that it emits.
    fn capture<T>(
        &mut self,
        encode: impl FnOnce(&mut Self) -> Encoded<T>,
    ) -> Encoded<(T, Vec<Command>)> {
        let start = self.commands().len();
        let result = encode(self)?;
        Ok((result, self.commands().split_off(start)))
    }
}
