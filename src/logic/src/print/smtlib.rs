//! Terms as SMT-LIB. Names are made of safe characters and a number, so no text of the user's can
//! be read as syntax or as a built-in word.

use std::fmt::Write;

use num_traits::Signed;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BitOperator, CollectionOperator, Compound, Notation, Op, Sort, Symbol, Term, Terms};

/// Taller subterms get a name, which bounds the printer's recursion.
const TALLEST: u32 = 40;

impl Terms {
    /// Shared subterms are written once, so the text grows with the graph, not with the tree.
    pub fn smtlib(&self, term: Term) -> String {
        let mut text = String::new();
        self.write_shared(&mut text, term);
        text
    }

    pub fn smtlib_symbol(&self, symbol: Symbol) -> String {
        match &self[symbol].notation {
            Notation::Interpreted(operator) => operator.to_string(),
            _ => format!("{}@{}", safe(&self[symbol].name), symbol.0),
        }
    }

    pub fn smtlib_sort(&self, sort: Sort) -> String {
        let id = match sort {
            Sort::Bool | Sort::Int | Sort::Real => return format!("{sort:?}"),
            Sort::Bits(width) => return format!("(_ BitVec {width})"),
            Sort::Compound(id) => id.0,
        };
        match self.compound(sort) {
            Some(&Compound::Array(index, value)) => {
                format!("(Array {} {})", self.smtlib_sort(index), self.smtlib_sort(value))
            }
            Some(Compound::Uninterpreted(name)) => format!("{}%{id}", safe(name)),
            Some(Compound::Seq(_)) => format!("Seq%{id}"),
            Some(Compound::Set(_)) => format!("Set%{id}"),
            Some(Compound::Multiset(_)) => format!("Multiset%{id}"),
            _ => format!("Map%{id}"),
        }
    }

    fn write_shared(&self, text: &mut String, root: Term) {
        let named = self.worth_naming(root);
        let mut names = FxHashSet::default();
        for &term in &named {
            _ = write!(text, "(let ((?{} ", term.index());
            self.write_term(text, term, &names);
            text.push_str(")) ");
            names.insert(term);
        }
        self.write_term(text, root, &names);
        text.extend(named.iter().map(|_| ')'));
    }

    /// Nothing is shared across a quantifier, where a variable changes its meaning.
    fn worth_naming(&self, root: Term) -> Vec<Term> {
        if self[root].size < TALLEST {
            return Vec::new();
        }
        let is_open = |term: Term| !matches!(self[term].op, Op::Quantifier { .. });
        let mut order = self.subterms(&[root], is_open);
        let mut uses = FxHashMap::<Term, u32>::default();
        for &argument in
            order.iter().filter(|&&term| is_open(term)).flat_map(|&term| &self[term].arguments)
        {
            *uses.entry(argument).or_default() += 1;
        }
        let mut heights = FxHashMap::<Term, u32>::default();
        order.retain(|&term| {
            let below =
                self[term].arguments.iter().filter_map(|argument| heights.get(argument)).max();
            let height = below.map_or(1, |height| height + 1);
            let named = height > TALLEST || (self[term].size > 4 && uses.get(&term) > Some(&1));
            heights.insert(term, if named { 0 } else { height });
            named
        });
        order
    }

    fn write_term(&self, text: &mut String, term: Term, names: &FxHashSet<Term>) {
        let node = &self[term];
        if names.contains(&term) {
            _ = write!(text, "?{}", term.index());
        } else if let Op::Quantifier { universal, variables } = node.op {
            self.write_quantifier(text, universal, variables as usize, &node.arguments);
        } else if node.arguments.is_empty() {
            self.write_head(text, term);
        } else {
            text.push('(');
            self.write_head(text, term);
            for &argument in &node.arguments {
                text.push(' ');
                self.write_term(text, argument, names);
            }
            text.push(')');
        }
    }

    fn write_quantifier(
        &self,
        text: &mut String,
        universal: bool,
        count: usize,
        arguments: &[Term],
    ) {
        let (variables, patterns) = arguments[1..].split_at(count);
        text.push_str(if universal { "(forall (" } else { "(exists (" });
        for &variable in variables {
            _ = write!(
                text,
                "({} {})",
                self.smtlib(variable),
                self.smtlib_sort(self[variable].sort)
            );
        }
        text.push_str(if patterns.is_empty() { ") " } else { ") (! " });
        self.write_shared(text, arguments[0]);
        for &pattern in patterns {
            let parts: Vec<String> =
                self[pattern].arguments.iter().map(|&part| self.smtlib(part)).collect();
            _ = write!(text, " :pattern ({})", parts.join(" "));
        }
        text.push_str(if patterns.is_empty() { ")" } else { "))" });
    }

    fn write_head(&self, text: &mut String, term: Term) {
        let word = match self[term].op {
            Op::Bool(true) => "true",
            Op::Bool(false) => "false",
            Op::Number(..) => &self.smtlib_number(term),
            Op::BitsValue { value, width } => &format!("(_ bv{value} {width})"),
            Op::Apply(symbol) | Op::Variable(symbol) => &self.smtlib_symbol(symbol),
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Implies => "=>",
            Op::Ite => "ite",
            Op::Equal => "=",
            Op::Less => "<",
            Op::LessEqual => "<=",
            Op::Negate | Op::Subtract => "-",
            Op::Add => "+",
            Op::Multiply => "*",
            Op::Divide if self[term].sort == Sort::Real => "/",
            Op::Divide => "div",
            Op::Modulo => "mod",
            Op::ToReal => "to_real",
            Op::Bits(operator) => &bit_operator(operator),
            Op::Select => "select",
            Op::Store => "store",
            Op::ConstantArray(sort) => &format!("(as const {})", self.smtlib_sort(sort)),
            Op::Collection(operator, sort) => {
                &format!("{}.{}", self.smtlib_sort(sort), operator.word())
            }
            Op::Quantifier { .. } | Op::Pattern => unreachable!("a quantifier writes these itself"),
        };
        text.push_str(word);
    }

    fn smtlib_number(&self, term: Term) -> String {
        let Some(number) = self.as_number(term) else { unreachable!("the caller saw a number") };
        let size = match self[term].sort {
            Sort::Int => number.numer().magnitude().to_string(),
            _ if number.is_integer() => format!("{}.0", number.numer().magnitude()),
            _ => format!("(/ {}.0 {}.0)", number.numer().magnitude(), number.denom()),
        };
        if number.is_negative() { format!("(- {size})") } else { size }
    }
}

impl CollectionOperator {
    /// The operator's name in SMT-LIB, after that of its sort and a dot.
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

fn safe(name: &str) -> String {
    let character = |character: char| match character {
        '₀'..='₉' => char::from(b'0' + (character as u32 - '₀' as u32) as u8),
        '.' | 'a'..='z' | 'A'..='Z' | '0'..='9' => character,
        _ => '_',
    };
    let start = (!name.starts_with(|first: char| first.is_ascii_alphabetic())).then_some('s');
    start.into_iter().chain(name.chars().take(40).map(character)).collect()
}

fn bit_operator(operator: BitOperator) -> String {
    use BitOperator::*;
    let sign = |signed| if signed { 's' } else { 'u' };
    match operator {
        Not => "bvnot".into(),
        Negate => "bvneg".into(),
        Add => "bvadd".into(),
        Subtract => "bvsub".into(),
        Multiply => "bvmul".into(),
        Divide { signed } => format!("bv{}div", sign(signed)),
        Remainder { signed } => format!("bv{}rem", sign(signed)),
        And => "bvand".into(),
        Or => "bvor".into(),
        Xor => "bvxor".into(),
        ShiftLeft => "bvshl".into(),
        ShiftRight { signed } => if signed { "bvashr" } else { "bvlshr" }.into(),
        Less { signed } => format!("bv{}lt", sign(signed)),
        LessEqual { signed } => format!("bv{}le", sign(signed)),
        Concatenate => "concat".into(),
        Extract { high, low } => format!("(_ extract {high} {low})"),
        Extend { signed, by } => {
            format!("(_ {}_extend {by})", if signed { "sign" } else { "zero" })
        }
    }
}
