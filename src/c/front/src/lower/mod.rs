//! Checks a syntax tree against the rules of C, and builds its automata in the same walk.

mod arithmetic;
mod builder;
mod calls;
mod conditions;
mod declarations;
mod externals;
mod functions;
mod initializers;
mod jumps;
mod library;
mod places;
mod printing;
mod records;
mod scanning;
mod scope;
mod scopes;
mod shapes;
mod specifiers;
mod statements;
mod terms;
mod threads;
mod types;

use std::rc::Rc;

use heaplight_source::{Diagnostic, Refusal, Span};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::error::{Checked, invalid, unsupported};
use crate::syntax::*;
use crate::*;
use calls::{Callee, IndirectCall};
use declarations::Global;
use jumps::Jumps;
use places::{Operand, Place, Value};
use scope::Scope;
use specifiers::{Attributes, Declared};
pub use types::Layouts;
use types::{Member, Record, Signature, Type};

type Table<Key, T> = IndexMap<Key, T, FxBuildHasher>;

#[derive(Clone)]
enum Symbol {
    Typedef(Declared),
    Constant(Value),
    Automatic(Operand),
    Static(Operand),
    /// An index into `globals`, where later declarations complete the type.
    Global(usize),
    /// An index into `callees`, and the signature as declared here.
    Function(usize, Rc<Signature>),
}

struct Lowerer<'a> {
    options: &'a Options,
    program: Program,
    layouts: Layouts,
    names: Scope<'a, Symbol>,
    tags: Scope<'a, Type>,
    globals: Table<&'a str, Global>,
    callees: Table<&'a str, Callee>,
    texts: Table<Vec<u8>, ObjectId>,
    indirect_calls: Vec<IndirectCall>,
    /// The calls of `pthread_exit`, to be filled in once all callers are known.
    thread_exits: Vec<(LocationId, Expression, Span)>,
    /// The names that follow a `&` in the current function; outside functions, anywhere.
    addressed: FxHashSet<&'a str>,
    addressed_anywhere: FxHashSet<&'a str>,
    /// Where the next edge starts.
    at: LocationId,
    /// Where the next edge of the start function starts.
    start_at: LocationId,
    /// The current function's result type, and where a struct result goes.
    returned: (Type, Option<Expression>),
    jumps: Jumps<'a>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Running,
    /// In the initializer of a static variable, which must be constant.
    Initializing,
    /// Only the type or a constant value is wanted, and the edges lead nowhere.
    Detached,
}

/// The automata still have `Skip` edges and dead code, and the objects have no addresses.
pub fn lower<'a>(
    unit: &'a Unit<'a>,
    options: &'a Options,
    start: Span,
) -> Checked<(Program, Layouts)> {
    let mut lowerer = Lowerer::new(unit, options, start);
    let mut bodies = Vec::new();
    for item in &unit.items {
        match item {
            Item::Declaration(declaration) => lowerer.declaration(declaration)?,
            Item::Function(definition) => bodies.extend(lowerer.declare_definition(definition)?),
        }
    }
    // Each body reports its own first error, and an invalid body outranks an unsupported one.
    let (mut errors, mut refusal) = (Vec::new(), None);
    for body in bodies {
        match lowerer.define(body, unit).map_err(|refusal| *refusal) {
            Ok(()) => {}
            Err(Refusal::Invalid(more)) => errors.extend(more),
            Err(other) => refusal = refusal.or(Some(other)),
        }
    }
    if let Some(refusal) = (!errors.is_empty()).then_some(Refusal::Invalid(errors)).or(refusal) {
        return Err(Box::new(refusal));
    }
    lowerer.finish(start)
}

impl<'a> Lowerer<'a> {
    fn new(unit: &Unit<'a>, options: &'a Options, start: Span) -> Lowerer<'a> {
        let program = Program {
            functions: Vec::new(),
            locations: Vec::new(),
            edges: Vec::new(),
            variables: Vec::new(),
            objects: Vec::new(),
            records: Records::default(),
            start: FunctionId(0),
            pointer: Scalar::unsigned(options.data_model.word_bits()),
            region_bits: 0,
            warnings: Vec::new(),
        };
        let mut lowerer = Lowerer {
            options,
            layouts: Layouts::new(program.pointer),
            program,
            names: Scope::default(),
            tags: Scope::default(),
            globals: Table::default(),
            callees: Table::default(),
            texts: Table::default(),
            indirect_calls: Vec::new(),
            thread_exits: Vec::new(),
            addressed: FxHashSet::default(),
            addressed_anywhere: unit.addressed.iter().copied().collect(),
            at: LocationId(0),
            start_at: LocationId(0),
            returned: (Type::Void, None),
            jumps: Jumps::default(),
            mode: Mode::Running,
        };
        let function = lowerer.new_function("‹start›", start);
        lowerer.start_at = lowerer.program[function].entry;
        lowerer.at = lowerer.start_at;
        lowerer.at = lowerer.location();
        lowerer
    }

    fn finish(mut self, start: Span) -> Checked<(Program, Layouts)> {
        for call in std::mem::take(&mut self.indirect_calls) {
            self.dispatch(call)?;
        }
        self.end_threads();
        self.describe_records();
        self.at = self.start_at;
        self.initialize_remaining_globals()?;
        if self.options.purpose == Purpose::Reachability {
            self.call_main(start)?;
            if !self.program.edges.iter().any(|edge| edge.action.fault().is_some()) {
                let message = match &self.options.error_label {
                    Some(label) => {
                        format!("There is nothing to check: no label is named `{label}`.")
                    }
                    None => {
                        "There is nothing to check: add an `assert` or call `reach_error()`.".into()
                    }
                };
                let main = self
                    .program
                    .function_named("main")
                    .map_or(start, |main| self.callees[&*self.program[main].name].span);
                self.program.warnings.push(Diagnostic::warning("nothing.to.check", main, message));
            }
        }
        self.join(self.program[self.program.start].exit, start);
        Ok((self.program, self.layouts))
    }
}
