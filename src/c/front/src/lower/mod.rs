//! Checks a syntax tree against the rules of C, and builds its automata in the same walk.

mod allocation;
mod arithmetic;
mod bodies;
mod builder;
mod calls;
mod checks;
mod conditions;
mod conflicts;
mod declarations;
mod expressions;
mod externals;
mod floats;
mod functions;
mod initializers;
mod jumps;
mod library;
mod order;
mod places;
mod pointers;
mod primitives;
mod printing;
mod records;
mod results;
mod scanning;
mod scope;
mod scopes;
mod shapes;
mod specifiers;
mod statements;
mod threads;
mod types;
mod variadic;

use std::rc::Rc;

use heaplight_source::{Diagnostic, Refusal, Span};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::error::{Checked, invalid, unsupported};
use crate::syntax::*;
use crate::*;
use bodies::LibraryCall;
use calls::{Call, Callee, IndirectCall};
use conflicts::{Access, Datum, Plan};
use declarations::Global;
use jumps::Jumps;
use order::Order;
use places::{Operand, Place, Value};
use results::Results;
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
    unit: &'a Unit<'a>,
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
    /// The parameter that leads to the current function's further arguments.
    slots: Option<VariableId>,
    order: Order<'a>,
    results: Results,
    /// The standard function whose body is being lowered.
    library_call: Option<LibraryCall<'a>>,
    /// What the library's prelude declares.
    library_names: Option<Scope<'a, Symbol>>,
    library_functions: Table<&'a str, FunctionId>,
    /// The sets of `%s` and `%[`.
    byte_sets: Vec<format::ByteSet>,
    errno: Option<Operand>,
    /// What each undefined function may do to the globals.
    undefined_code: Option<FunctionId>,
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
    let mut lowerer = lower_by(None, unit, options, start)?;
    if let Some(plan) = conflicts::plan(&lowerer.program, &lowerer.order.finished) {
        lowerer = lower_by(Some(plan), unit, options, start)?;
    }
    Ok((lowerer.program, lowerer.layouts))
}

fn lower_by<'a>(
    plan: Option<Plan<'a>>,
    unit: &'a Unit<'a>,
    options: &'a Options,
    start: Span,
) -> Checked<Lowerer<'a>> {
    let mut lowerer = Lowerer::new(unit, options, start);
    lowerer.order.plan = plan.map(Rc::new);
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
        match lowerer.define(body).map_err(|refusal| *refusal) {
            Ok(()) => {}
            Err(Refusal::Invalid(more)) => errors.extend(more),
            Err(other) => refusal = refusal.or(Some(other)),
        }
    }
    if let Some(refusal) = (!errors.is_empty()).then_some(Refusal::Invalid(errors)).or(refusal) {
        return Err(Box::new(refusal));
    }
    lowerer.finish(start)?;
    Ok(lowerer)
}

impl<'a> Lowerer<'a> {
    fn new(unit: &'a Unit<'a>, options: &'a Options, start: Span) -> Lowerer<'a> {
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
            undefined_functions: Default::default(),
            undefined_variables: Default::default(),
        };
        let mut lowerer = Lowerer {
            options,
            unit,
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
            slots: None,
            order: Order::default(),
            results: Results::default(),
            library_call: None,
            library_names: None,
            library_functions: Table::default(),
            byte_sets: Vec::new(),
            errno: None,
            undefined_code: None,
        };
        let function = lowerer.new_function("‹start›", start);
        lowerer.start_at = lowerer.program[function].entry;
        lowerer.at = lowerer.start_at;
        if unit.uses_errno {
            let errno = lowerer.new_variable(Name { text: "errno", span: start }, &Type::INT, None);
            let errno = Operand::new(Type::INT, Place::Variable(errno));
            lowerer.reset(&errno, true, start);
            lowerer.start_at = lowerer.at;
            lowerer.errno = Some(errno);
        }
        lowerer.at = lowerer.location();
        lowerer
    }

    fn finish(&mut self, start: Span) -> Checked<()> {
        while let Some(call) = self.indirect_calls.pop() {
            self.dispatch(call)?;
        }
        self.refuse_shared_errno()?;
        self.end_threads();
        self.define_undefined_code()?;
        self.describe_records();
        self.at = self.start_at;
        self.initialize_remaining_globals()?;
        if self.options.purpose == Purpose::Reachability {
            self.call_main(start)?;
            self.warn_of_nothing_to_check();
        }
        self.join(self.program[self.program.start].exit, start);
        self.check_missing_results();
        Ok(())
    }

    fn warn_of_nothing_to_check(&mut self) {
        let Options { properties, error_label, .. } = self.options;
        let asks_more = properties.iter().any(|&property| property != Property::UnreachCall);
        let is_assertion = |edge: &Edge| edge.action.fault() == Some(Fault::Assertion);
        if asks_more
            || !self.options.has_named_question()
            || self.program.edges.iter().any(is_assertion)
        {
            return;
        }
        let message = match error_label {
            Some(label) => format!("There is nothing to check: no label is named `{label}`."),
            None => "There is nothing to check: add an `assert` or call `reach_error()`.".into(),
        };
        let warning = Diagnostic::warning("nothing.to.check", self.callees["main"].span, message);
        self.program.warnings.push(warning);
    }
}
