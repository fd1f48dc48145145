use heaplight_logic::{Op, Sort, Term, Terms};
use rustc_hash::FxHashMap;

/// Values for the unknowns of a formula. Those that it does not mention are zero.
pub struct Model {
    terms: Terms,
    values: FxHashMap<Term, Term>,
}

/// The bits of a literal.
pub fn value_of(terms: &Terms, term: Term) -> Option<u64> {
    match terms[term].op {
        Op::Bool(value) => Some(value.into()),
        Op::BitsValue { value, .. } => Some(value as u64),
        _ => None,
    }
}

impl Model {
    pub fn new(terms: &Terms, values: impl IntoIterator<Item = (Term, Term)>) -> Model {
        Model { terms: terms.clone(), values: values.into_iter().collect() }
    }

    pub fn holds(&mut self, formula: Term) -> bool {
        self.value(formula) != 0
    }

    pub fn value(&mut self, root: Term) -> u64 {
        let Model { terms, values } = self;
        for term in terms.subterms(&[root], |term| !values.contains_key(&term)) {
            let value = match (terms[term].op, terms[term].sort) {
                _ if values.contains_key(&term) => continue,
                (Op::Apply(_), Sort::Bits(width)) => terms.bits(0, width),
                (Op::Apply(_), _) => Term::FALSE,
                (op, _) => {
                    let arguments: Vec<Term> =
                        terms[term].arguments.iter().map(|part| values[part]).collect();
                    terms.make(op, &arguments)
                }
            };
            values.insert(term, value);
        }
        value_of(terms, values[&root]).unwrap_or_default()
    }
}
