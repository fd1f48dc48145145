//! Writes weakest preconditions out, as rows or on one line.

use std::collections::BTreeSet;

use heaplight_logic::{Op, Term, subscript};
use heaplight_vcgen::{Command, Proof};

use super::types::{FormulaRow, NamedFormula, RowRole};

const MOST_ROWS: usize = 400;
const MOST_AXIOMS: usize = 40;
/// The rows that fit between two lines of the source.
const MOST_IN_LINE: usize = 12;

pub struct Writer<'a> {
    pub proof: &'a Proof,
    pub with_bookkeeping: bool,
}

/// One formula being written.
struct Page {
    rows: Vec<FormulaRow>,
    room: usize,
    /// The step whose rows are new.
    current: Option<usize>,
    /// Whether other steps are written out, or only named.
    expands: bool,
    mentioned: BTreeSet<usize>,
}

impl Writer<'_> {
    /// The weakest precondition of a step, or of the whole member, and whether it is cut short.
    pub fn formulas(&self, step: Option<usize>) -> (Vec<NamedFormula>, bool) {
        let mentioned = BTreeSet::from([step.unwrap_or(0)]);
        let mut page =
            Page { rows: Vec::new(), room: MOST_ROWS, current: step, expands: true, mentioned };
        let mut formulas = Vec::new();
        while let Some(block) = page.mentioned.pop_first().filter(|_| page.room > 0) {
            self.write(block, 0, &mut page);
            let name = if block == 0 { "VC".into() } else { self.name(block) };
            formulas.push(NamedFormula { name, rows: std::mem::take(&mut page.rows) });
        }
        (formulas, page.room == 0)
    }

    pub fn name(&self, block: usize) -> String {
        format!("W{}", subscript(self.proof.outline.nodes[block].number))
    }

    pub fn line(&self, step: usize) -> String {
        let mut page = Page {
            rows: Vec::new(),
            room: MOST_IN_LINE,
            current: None,
            expands: false,
            mentioned: BTreeSet::new(),
        };
        self.write(step, 0, &mut page);
        let mut rows = page.rows.iter().peekable();
        join(&mut rows, 0).0
    }

    pub fn axioms(&self) -> Vec<String> {
        let passive = &self.proof.passive;
        let shown = passive.axioms.iter().filter(|&&axiom| axiom != Term::TRUE);
        shown.take(MOST_AXIOMS).map(|&axiom| passive.terms.show(axiom)).collect()
    }

    fn write(&self, first: usize, depth: u32, page: &mut Page) {
        let (nodes, mut block) = (&self.proof.outline.nodes, first);
        loop {
            self.commands(block, depth, page);
            match nodes[block].successors[..] {
                _ if page.room == 0 => return,
                [] => return self.push(block, "end", depth, RowRole::Rest, "true".into(), page),
                [next] if self.is_named(next, page) => return self.refer(block, next, depth, page),
                [next] => block = next,
                _ => break,
            }
        }
        for &next in &nodes[block].successors {
            self.push(block, &format!("to{next}"), depth, RowRole::Branch, String::new(), page);
            if self.is_named(next, page) {
                self.refer(block, next, depth + 1, page);
            } else {
                self.write(next, depth + 1, page);
            }
        }
    }

    fn is_named(&self, block: usize, page: &Page) -> bool {
        let node = &self.proof.outline.nodes[block];
        node.is_shared || (node.is_step && !page.expands)
    }

    fn refer(&self, from: usize, to: usize, depth: u32, page: &mut Page) {
        page.mentioned.insert(to);
        self.push(from, &format!("rest{to}"), depth, RowRole::Rest, self.name(to), page);
    }

    fn commands(&self, block: usize, depth: u32, page: &mut Page) {
        let terms = &self.proof.passive.terms;
        for (index, command) in self.proof.passive.blocks[block].commands.iter().enumerate() {
            let formula = command.formula(terms);
            let (role, has_failed) = match *command {
                Command::Check { obligation, .. } => {
                    (RowRole::Check, self.proof.search.failed.contains(&obligation))
                }
                Command::Background(_) => (RowRole::Bookkeeping, false),
                _ if terms.is_bookkeeping(formula) => (RowRole::Bookkeeping, false),
                _ => (RowRole::Premise, false),
            };
            if page.room > 0 && (self.with_bookkeeping || role != RowRole::Bookkeeping) {
                let is_loose = matches!(
                    terms[formula].op,
                    Op::Implies | Op::Or | Op::Ite | Op::Quantifier { .. }
                );
                let text = if is_loose { terms.show_operand(formula) } else { terms.show(formula) };
                self.push(block, &index.to_string(), depth, role, text, page);
                if let Some(row) = page.rows.last_mut() {
                    row.has_failed = has_failed;
                }
            }
        }
    }

    fn push(
        &self,
        block: usize,
        part: &str,
        depth: u32,
        role: RowRole,
        text: String,
        page: &mut Page,
    ) {
        let (owner, blocks) = (self.proof.outline.nodes[block].owner, &self.proof.passive.blocks);
        if page.room > 0 {
            page.room -= 1;
            let (key, span) = (format!("{block}.{part}"), blocks[owner.unwrap_or(block)].span);
            page.rows.push(FormulaRow {
                key,
                depth,
                role,
                text,
                span,
                is_new: owner == page.current,
                has_failed: false,
            });
        }
    }
}

type Rows<'a> = std::iter::Peekable<std::slice::Iter<'a, FormulaRow>>;

/// The rows of one branch as text, and whether that is an implication.
fn join(rows: &mut Rows, depth: u32) -> (String, bool) {
    let Some(row) = rows.next_if(|row| row.depth == depth) else { return ("…".into(), false) };
    let tight =
        |(text, is_loose): (String, bool)| if is_loose { format!("({text})") } else { text };
    match row.role {
        RowRole::Rest => (row.text.clone(), false),
        RowRole::Premise | RowRole::Bookkeeping => {
            (format!("{} ⇒ {}", row.text, join(rows, depth).0), true)
        }
        RowRole::Check => match tight(join(rows, depth)) {
            rest if rest == "true" => (row.text.clone(), false),
            rest => (format!("{} ∧ {rest}", row.text), false),
        },
        RowRole::Branch => {
            let mut branches = vec![tight(join(rows, depth + 1))];
            while rows.next_if(|row| row.depth == depth).is_some() {
                branches.push(tight(join(rows, depth + 1)));
            }
            (branches.join(" ∧ "), false)
        }
    }
}
