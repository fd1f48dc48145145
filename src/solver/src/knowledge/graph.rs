//! Classes of equal terms, closed under congruence. A formula is true if it is in `true`'s class.

use heaplight_logic::{CollectionOperator, Op, Sort, Term, Terms};
use rustc_hash::FxHashMap;

pub(super) struct Graph {
    terms: Terms,
    /// By term; `None` for a term that no fact mentions.
    entries: Vec<Option<Entry>>,
    signatures: FxHashMap<Signature, Term>,
    trail: Vec<Change>,
    unexamined: Vec<Term>,
    is_contradictory: bool,
}

/// The two lists count only at a root. A literal is always the root of its class.
struct Entry {
    root: Term,
    members: Vec<Term>,
    /// The terms that have a member as an argument.
    parents: Vec<Term>,
}

type Signature = (Op, Box<[Term]>);

enum Change {
    Added(Term),
    Signed(Signature),
    Merged { absorbed: Term, root: Term },
    Contradicted,
}

impl Graph {
    pub fn new(terms: Terms) -> Graph {
        let (entries, trail, unexamined) = (Vec::new(), Vec::new(), Vec::new());
        let mut graph = Graph {
            terms,
            entries,
            signatures: FxHashMap::default(),
            trail,
            unexamined,
            is_contradictory: false,
        };
        graph.add(Term::FALSE);
        graph.add(Term::TRUE);
        graph
    }

    pub fn is_contradictory(&self) -> bool {
        self.is_contradictory
    }

    pub fn has(&self, term: Term) -> bool {
        self.entry(term).is_some()
    }

    pub fn root(&self, term: Term) -> Term {
        self.entry(term).map_or(term, |entry| entry.root)
    }

    pub fn truth(&self, formula: Term) -> Option<bool> {
        [false, true].into_iter().find(|&value| self.root(formula) == value.into())
    }

    pub fn members(&self, root: Term) -> &[Term] {
        self.entry(root).map_or(&[], |entry| &entry.members)
    }

    pub fn parents(&self, root: Term) -> &[Term] {
        self.entry(root).map_or(&[], |entry| &entry.parents)
    }

    /// The formulas that got a truth value after the mark.
    pub fn decided_since(&self, mark: usize) -> impl Iterator<Item = Term> {
        let decided = self.trail[mark..].iter().filter_map(|change| match *change {
            Change::Merged { absorbed, root: Term::TRUE | Term::FALSE } => {
                Some(self.members(absorbed))
            }
            _ => None,
        });
        decided.flatten().copied()
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn assume(&mut self, formula: Term, value: bool) {
        let terms = self.terms.clone();
        if value && terms[formula].op == Op::And {
            return terms[formula]
                .arguments
                .iter()
                .for_each(|&conjunct| self.assume(conjunct, true));
        }
        self.add(formula);
        self.merge(formula, value.into());
        self.propagate();
    }

    pub fn add(&mut self, term: Term) {
        self.insert(term);
        self.propagate();
    }

    pub fn rewind(&mut self, mark: usize) {
        let terms = self.terms.clone();
        for change in self.trail.split_off(mark).into_iter().rev() {
            match change {
                Change::Added(term) => {
                    for &argument in operands(&terms, term) {
                        self.entry_mut(self.root(argument)).parents.pop();
                    }
                    self.entries[term.index()] = None;
                }
                Change::Signed(signature) => _ = self.signatures.remove(&signature),
                Change::Merged { absorbed, root } => self.unmerge(absorbed, root),
                Change::Contradicted => self.is_contradictory = false,
            }
        }
    }

    fn entry(&self, term: Term) -> Option<&Entry> {
        self.entries.get(term.index())?.as_ref()
    }

    fn entry_mut(&mut self, term: Term) -> &mut Entry {
        self.entries[term.index()].as_mut().expect("terms are added before they are used")
    }

    fn insert(&mut self, whole: Term) {
        if self.has(whole) {
            return;
        }
        let terms = self.terms.clone();
        if self.entries.len() <= whole.index() {
            self.entries.resize_with(whole.index() + 1, || None);
        }
        for term in
            terms.subterms(&[whole], |term| !self.has(term) && !operands(&terms, term).is_empty())
        {
            if !self.has(term) {
                self.entries[term.index()] =
                    Some(Entry { root: term, members: vec![term], parents: Vec::new() });
                for &argument in operands(&terms, term) {
                    self.entry_mut(self.root(argument)).parents.push(term);
                }
                self.trail.push(Change::Added(term));
                self.unexamined.push(term);
            }
        }
    }

    fn merge(&mut self, left: Term, right: Term) {
        let (left, right) = (self.root(left), self.root(right));
        if left == right || self.is_contradictory {
            return;
        }
        if self.terms.is_value(left) && self.terms.is_value(right) {
            self.is_contradictory = true;
            return self.trail.push(Change::Contradicted);
        }
        let weight = |root: Term| {
            (
                self.terms.is_value(root),
                self.members(root).len() + self.parents(root).len(),
                std::cmp::Reverse(root),
            )
        };
        let (absorbed, root) =
            if weight(left) < weight(right) { (left, right) } else { (right, left) };
        let (members, parents) = (self.members(absorbed).to_vec(), self.parents(absorbed).to_vec());
        members.iter().for_each(|&member| self.entry_mut(member).root = root);
        self.unexamined.extend(&parents);
        if self.truth(root).is_some() {
            self.unexamined.extend(&members);
        }
        self.entry_mut(root).members.extend(members);
        self.entry_mut(root).parents.extend(parents);
        self.trail.push(Change::Merged { absorbed, root });
    }

    fn unmerge(&mut self, absorbed: Term, root: Term) {
        let (members, parents) = (self.members(absorbed).to_vec(), self.parents(absorbed).len());
        members.iter().for_each(|&member| self.entry_mut(member).root = absorbed);
        let entry = self.entry_mut(root);
        entry.members.truncate(entry.members.len() - members.len());
        entry.parents.truncate(entry.parents.len() - parents);
    }

    fn propagate(&mut self) {
        while let Some(term) = self.unexamined.pop() {
            if !self.is_contradictory && !operands(&self.terms, term).is_empty() {
                self.examine(term);
            }
        }
    }

    fn examine(&mut self, term: Term) {
        let terms = self.terms.clone();
        let (op, arguments) = (terms[term].op, &*terms[term].arguments);
        let roots: Box<[Term]> = arguments.iter().map(|&argument| self.root(argument)).collect();
        match (op, arguments) {
            (Op::Not, &[operand]) => self.clause((term, true), &[(operand, false)]),
            (Op::Or, _) => self
                .clause((term, true), &Vec::from_iter(arguments.iter().map(|&part| (part, true)))),
            (Op::And, _) => self.clause(
                (term, false),
                &Vec::from_iter(arguments.iter().map(|&part| (part, false))),
            ),
            (Op::Implies, &[premise, conclusion]) => {
                self.clause((term, true), &[(premise, false), (conclusion, true)])
            }
            (Op::Ite, &[condition, then, otherwise]) => match self.truth(condition) {
                Some(value) => self.merge(term, if value { then } else { otherwise }),
                None if roots[1] == roots[2] => self.merge(term, then),
                None => {}
            },
            (Op::Equal | Op::Collection(CollectionOperator::Same, _), _) => {
                self.equation(term, roots[0], roots[1])
            }
            _ if roots.iter().all(|&root| terms.is_value(root)) => {
                self.fold(term, terms.make(op, &roots))
            }
            _ => {}
        }
        self.sign(term, op, roots);
    }

    fn fold(&mut self, term: Term, folded: Term) {
        if self.terms.is_value(folded) {
            self.insert(folded);
            self.merge(term, folded);
        }
    }

    /// Joins the term with one that has the same head and equal arguments.
    fn sign(&mut self, term: Term, op: Op, mut roots: Box<[Term]>) {
        if matches!(op, Op::Equal | Op::Add | Op::Multiply) {
            roots.sort_unstable();
        }
        let signature = (op, roots);
        match self.signatures.get(&signature) {
            Some(&twin) => self.merge(term, twin),
            None => {
                self.signatures.insert(signature.clone(), term);
                self.trail.push(Change::Signed(signature));
            }
        }
    }

    fn equation(&mut self, equation: Term, left: Term, right: Term) {
        if left == right || (self.terms.is_value(left) && self.terms.is_value(right)) {
            return self.merge(equation, (left == right).into());
        }
        let known_side = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(side, other)| Some((self.truth(side)?, other)));
        match (self.truth(equation), known_side.filter(|_| self.terms[left].sort == Sort::Bool)) {
            (Some(true), _) => self.merge(left, right),
            (Some(false), Some((value, other))) => self.merge(other, (!value).into()),
            (None, Some((true, other))) => self.merge(equation, other),
            _ => {}
        }
    }

    /// Propagates that `whole` holds exactly if one of `parts` does. Each is a formula with the
    /// truth value that makes it hold.
    fn clause(&mut self, whole: (Term, bool), parts: &[(Term, bool)]) {
        let holds =
            |&(formula, wanted): &(Term, bool)| self.truth(formula).map(|value| value == wanted);
        let open: Vec<(Term, bool)> =
            parts.iter().copied().filter(|part| holds(part).is_none()).collect();
        let some_holds = parts.iter().any(|part| holds(part) == Some(true));
        match (holds(&whole), &open[..]) {
            _ if some_holds || open.is_empty() => {
                self.merge(whole.0, (whole.1 == some_holds).into())
            }
            (Some(true), &[(last, wanted)]) => self.merge(last, wanted.into()),
            (Some(false), _) => {
                open.iter().for_each(|&(formula, wanted)| self.merge(formula, (!wanted).into()))
            }
            _ => {}
        }
    }
}

/// A quantified formula counts as an atom.
fn operands(terms: &Terms, term: Term) -> &[Term] {
    match terms[term].op {
        Op::Quantifier { .. } => &[],
        _ => &terms[term].arguments,
    }
}
