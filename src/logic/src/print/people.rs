//! Terms in the notation of a lecture, with no more brackets than needed.

use std::cell::Cell;

use num_traits::Signed;

use crate::{
    BitOperator, CollectionOperator, Compound, Notation, Op, Sort, Symbol, Term, Terms, signed,
};

/// A term is cut short after this many nodes.
const MOST_NODES: u32 = 300;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loosest,
    Implication,
    Or,
    And,
    Comparison,
    Bitwise,
    Sum,
    Product,
    Prefix,
    Atom,
}

struct Printer<'a> {
    terms: &'a Terms,
    nodes: Cell<u32>,
}

type Printed = (String, Binding);

pub fn subscript(number: u32) -> String {
    let lower = |digit: u8| char::from_u32('₀' as u32 + u32::from(digit - b'0'));
    number.to_string().bytes().filter_map(lower).collect()
}

impl Terms {
    pub fn show(&self, term: Term) -> String {
        Printer { terms: self, nodes: Cell::new(0) }.within(term, Binding::Loosest)
    }

    /// With brackets unless the term can stand before a dot.
    pub fn show_operand(&self, term: Term) -> String {
        Printer { terms: self, nodes: Cell::new(0) }.within(term, Binding::Atom)
    }

    pub fn show_symbol(&self, symbol: Symbol) -> &str {
        self[symbol].name.split('#').next().unwrap_or_default()
    }

    /// Whether the term has a symbol that means something only to the verifier.
    pub fn is_bookkeeping(&self, term: Term) -> bool {
        let is_hidden = |&term: &Term| match self[term].op {
            Op::Apply(symbol) => {
                self[symbol].notation == Notation::Bookkeeping || self[symbol].name.starts_with('$')
            }
            _ => false,
        };
        // What frames a function is shown discreetly, and does not make the application bookkeeping.
        let is_framed = |term: Term| matches!(self[term].op, Op::Apply(symbol) if matches!(self[symbol].notation, Notation::Framed(_)));
        self.subterms(&[term], |term| !is_framed(term)).iter().any(is_hidden)
    }
}

impl Printer<'_> {
    fn within(&self, term: Term, context: Binding) -> String {
        self.nodes.set(self.nodes.get() + 1);
        if self.nodes.get() > MOST_NODES {
            return "…".into();
        }
        let (text, binding) = self.print(term);
        if binding < context { format!("({text})") } else { text }
    }

    fn list(&self, items: &[Term]) -> String {
        self.joined(items, ", ", Binding::Loosest)
    }

    fn joined(&self, items: &[Term], separator: &str, context: Binding) -> String {
        let items = items.iter().take_while(|_| self.nodes.get() <= MOST_NODES);
        items.map(|&item| self.within(item, context)).collect::<Vec<_>>().join(separator)
    }

    fn infix(&self, operands: &[Term], sign: &str, binding: Binding) -> Printed {
        let (left, right) = match binding {
            Binding::Sum => (Binding::Sum, Binding::Product),
            Binding::Product => (Binding::Product, Binding::Prefix),
            Binding::Implication => (Binding::Or, Binding::Implication),
            Binding::Bitwise => (Binding::Prefix, Binding::Prefix),
            _ => (Binding::Bitwise, Binding::Bitwise),
        };
        (
            format!(
                "{} {sign} {}",
                self.within(operands[0], left),
                self.within(operands[1], right)
            ),
            binding,
        )
    }

    fn prefix(&self, sign: &str, operand: Term) -> Printed {
        (format!("{sign}{}", self.within(operand, Binding::Atom)), Binding::Prefix)
    }

    fn postfix(&self, operand: Term, suffix: impl FnOnce() -> String) -> Printed {
        (self.within(operand, Binding::Atom) + &suffix(), Binding::Atom)
    }

    fn print(&self, term: Term) -> Printed {
        let arguments = &*self.terms[term].arguments;
        match self.terms[term].op {
            Op::Bool(value) => (value.to_string(), Binding::Atom),
            Op::Number(..) => self.number(term),
            Op::BitsValue { value, width: 1 } => (value.to_string(), Binding::Atom),
            Op::BitsValue { value, width } => {
                (signed(value, width).to_string().replace('-', "−"), Binding::Atom)
            }
            Op::Apply(symbol) | Op::Variable(symbol) => self.application(symbol, arguments),
            Op::Not => self.negation(arguments[0]),
            Op::And => (self.joined(arguments, " ∧ ", Binding::Comparison), Binding::And),
            Op::Or => (self.joined(arguments, " ∨ ", Binding::Comparison), Binding::Or),
            Op::Implies => self.infix(arguments, "⇒", Binding::Implication),
            Op::Ite => self.choice(arguments),
            Op::Equal if self.terms[arguments[0]].sort == Sort::Bool => {
                self.infix(arguments, "⇔", Binding::Comparison)
            }
            Op::Equal => self.infix(arguments, "=", Binding::Comparison),
            Op::Less => self.order(arguments, "<", ">"),
            Op::LessEqual => self.order(arguments, "≤", "≥"),
            Op::Negate => self.prefix("−", arguments[0]),
            Op::Add => self.infix(arguments, "+", Binding::Sum),
            Op::Subtract => self.infix(arguments, "−", Binding::Sum),
            Op::Multiply => self.infix(arguments, "·", Binding::Product),
            Op::Divide => self.infix(arguments, "/", Binding::Product),
            Op::Modulo => self.infix(arguments, "%", Binding::Product),
            Op::ToReal => self.print(arguments[0]),
            Op::Bits(operator) => self.bits(operator, arguments),
            Op::Select | Op::Store => self.lookup(arguments),
            Op::ConstantArray(_) => (format!("[all {}]", self.list(arguments)), Binding::Atom),
            Op::Collection(operator, _) => self.collection(operator, term),
            Op::Quantifier { universal, variables } => {
                let variables = self.list(&arguments[1..=variables as usize]);
                let sign = if universal { '∀' } else { '∃' };
                (format!("{sign} {variables}. {}", self.list(&arguments[..1])), Binding::Loosest)
            }
            Op::Pattern => (format!("{{{}}}", self.list(arguments)), Binding::Atom),
        }
    }

    fn number(&self, term: Term) -> Printed {
        let Some(number) = self.terms.as_number(term) else {
            unreachable!("the caller saw a number")
        };
        let binding = if number.is_integer() && !number.is_negative() {
            Binding::Atom
        } else {
            Binding::Product
        };
        (number.to_string().replace('-', "−"), binding)
    }

    fn application(&self, symbol: Symbol, arguments: &[Term]) -> Printed {
        let name = self.terms.show_symbol(symbol);
        let text = match self.terms[symbol].notation {
            Notation::Selector => return self.postfix(arguments[0], || format!(".{name}")),
            Notation::Lookup => {
                return self.postfix(arguments[0], || format!("[{}]", self.list(&arguments[1..])));
            }
            Notation::Framed(count) if count < arguments.len() => {
                format!(
                    "{name}({})⟨{}⟩",
                    self.list(&arguments[..count]),
                    self.list(&arguments[count..])
                )
            }
            Notation::Plain | Notation::Bookkeeping if arguments.is_empty() => name.into(),
            _ => format!("{name}({})", self.list(arguments)),
        };
        (text, Binding::Atom)
    }

    fn choice(&self, arguments: &[Term]) -> Printed {
        let [condition, then] = [0, 1].map(|index| self.within(arguments[index], Binding::Or));
        (format!("{condition} ? {then} : {}", self.list(&arguments[2..])), Binding::Loosest)
    }

    /// A literal stands on the right, as in `n > 0`.
    fn order(&self, operands: &[Term], sign: &str, flipped: &str) -> Printed {
        match self.terms.is_value(operands[0]) {
            true => self.infix(&[operands[1], operands[0]], flipped, Binding::Comparison),
            false => self.infix(operands, sign, Binding::Comparison),
        }
    }

    fn negation(&self, operand: Term) -> Printed {
        let arguments = &*self.terms[operand].arguments;
        match self.terms[operand].op {
            Op::Equal | Op::Collection(CollectionOperator::Same, _) => {
                self.infix(arguments, "≠", Binding::Comparison)
            }
            Op::Less | Op::Bits(BitOperator::Less { signed: true }) => {
                self.order(arguments, "≥", "≤")
            }
            Op::LessEqual | Op::Bits(BitOperator::LessEqual { signed: true }) => {
                self.order(arguments, ">", "<")
            }
            Op::Bits(BitOperator::Less { .. }) => self.order(arguments, "≥ᵤ", "≤ᵤ"),
            Op::Bits(BitOperator::LessEqual { .. }) => self.order(arguments, ">ᵤ", "<ᵤ"),
            Op::Collection(CollectionOperator::Contains, _) => {
                self.infix(&[arguments[1], arguments[0]], "∉", Binding::Comparison)
            }
            _ => self.prefix("¬", operand),
        }
    }

    fn lookup(&self, arguments: &[Term]) -> Printed {
        self.postfix(arguments[0], || {
            format!("[{}]", self.joined(&arguments[1..], " := ", Binding::Loosest))
        })
    }

    /// Operators are signed unless marked with `ᵤ`.
    fn bits(&self, operator: BitOperator, arguments: &[Term]) -> Printed {
        use BitOperator::*;
        let marked = |sign: &str, signed: bool| format!("{sign}{}", if signed { "" } else { "ᵤ" });
        let width = self.terms.width(arguments[0]);
        match operator {
            Not => self.prefix("~", arguments[0]),
            Negate => self.prefix("−", arguments[0]),
            Add => match self.terms.as_bits(arguments[1]).map(|value| signed(value, width)) {
                Some(value @ ..0) => (
                    format!(
                        "{} − {}",
                        self.within(arguments[0], Binding::Sum),
                        value.unsigned_abs()
                    ),
                    Binding::Sum,
                ),
                _ => self.infix(arguments, "+", Binding::Sum),
            },
            Subtract => self.infix(arguments, "−", Binding::Sum),
            Multiply => self.infix(arguments, "·", Binding::Product),
            Divide { signed } => self.infix(arguments, &marked("/", signed), Binding::Product),
            Remainder { signed } => self.infix(arguments, &marked("%", signed), Binding::Product),
            And => self.infix(arguments, "&", Binding::Bitwise),
            Or => self.infix(arguments, "|", Binding::Bitwise),
            Xor => self.infix(arguments, "^", Binding::Bitwise),
            ShiftLeft => self.infix(arguments, "<<", Binding::Bitwise),
            ShiftRight { signed } => self.infix(arguments, &marked(">>", signed), Binding::Bitwise),
            Less { signed } => self.order(arguments, &marked("<", signed), &marked(">", signed)),
            LessEqual { signed } => {
                self.order(arguments, &marked("≤", signed), &marked("≥", signed))
            }
            Concatenate => self.infix(arguments, "∘", Binding::Bitwise),
            Extract { high, low } => self.postfix(arguments[0], || format!("[{high}:{low}]")),
            Extend { signed: true, .. } => self.print(arguments[0]),
            Extend { signed: false, .. } => self.prefix(&format!("(u{width})"), arguments[0]),
        }
    }

    fn collection(&self, operator: CollectionOperator, term: Term) -> Printed {
        use CollectionOperator::*;
        let arguments = &*self.terms[term].arguments;
        if let Some(literal) = self.literal(term) {
            return (literal, Binding::Atom);
        }
        match operator {
            Size => (format!("|{}|", self.list(arguments)), Binding::Atom),
            Contains => self.infix(&[arguments[1], arguments[0]], "∈", Binding::Comparison),
            Index | Update => self.lookup(arguments),
            Range => (format!("[{})", self.joined(arguments, "..", Binding::Sum)), Binding::Atom),
            Take => self.postfix(arguments[0], || format!("[..{}]", self.list(&arguments[1..]))),
            Drop => self.postfix(arguments[0], || format!("[{}..]", self.list(&arguments[1..]))),
            Append => self.infix(arguments, "++", Binding::Sum),
            Union => self.infix(arguments, "∪", Binding::Sum),
            Intersection => self.infix(arguments, "∩", Binding::Product),
            Difference => self.infix(arguments, "∖", Binding::Sum),
            Subset => self.infix(arguments, "⊆", Binding::Comparison),
            Same => self.infix(arguments, "=", Binding::Comparison),
            Empty | Single | Insert | Count | Keys | Values => {
                (format!("{}({})", operator.word(), self.list(arguments)), Binding::Atom)
            }
        }
    }

    /// A collection that is built from its elements alone, as a list of them.
    fn literal(&self, whole: Term) -> Option<String> {
        use CollectionOperator::*;
        let (mut elements, mut rest) = (Vec::new(), vec![whole]);
        while let Some(term) = rest.pop().filter(|_| elements.len() <= MOST_NODES as usize) {
            match (self.terms[term].op, &*self.terms[term].arguments) {
                (Op::Collection(Empty, _), _) => {}
                (Op::Collection(Single, _), &[element]) => elements.push(element),
                (Op::Collection(Append, _), &[left, right]) => rest.extend([left, right]),
                (Op::Collection(Insert, _), &[others, element]) => {
                    elements.push(element);
                    rest.push(others);
                }
                _ => return None,
            }
        }
        elements.reverse();
        let elements = self.list(&elements);
        Some(match self.terms.compound(self.terms[whole].sort)? {
            Compound::Seq(_) => format!("[{elements}]"),
            Compound::Multiset(_) => format!("⦃{elements}⦄"),
            _ => format!("{{{elements}}}"),
        })
    }
}
