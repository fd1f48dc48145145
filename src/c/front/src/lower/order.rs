//! The order of evaluation, which C leaves open among the operands of most operators (C17, 6.5).
//!
//! The lowering takes one order, and notes what each step reads and writes. If two steps that C
//! does not order are in conflict, the file is lowered again by a [`Plan`]: there, a run chooses
//! among all orders of those steps. So only an expression that needs it pays for the choice.

use rustc_hash::FxHashMap;

use super::conflicts::{Access, Datum, Plan, Sequencing, Step};
use super::*;

/// A node of the syntax tree, by its address.
pub type Node = *const ();

pub fn node<T>(syntax: &T) -> Node {
    std::ptr::from_ref(syntax).cast()
}

#[derive(Default)]
pub struct Order<'a> {
    /// None while the first lowering takes notes.
    pub plan: Option<Rc<Plan<'a>>>,
    /// The steps under way, the innermost last.
    open: Vec<Step<'a>>,
    /// The full expressions that may have a conflict.
    pub finished: Vec<Step<'a>>,
    /// The steps that the chosen order has taken early.
    known: FxHashMap<Node, Value>,
}

impl Order<'_> {
    pub fn note(&mut self, datum: Datum, access: Access) {
        if let Some(step) = self.open.last_mut() {
            step.own.add(datum, access);
        }
    }

    pub fn note_edge(&mut self, edge: EdgeId) {
        if let Some(step) = self.open.last_mut() {
            step.edges.push(edge);
        }
    }

    pub fn note_unknown_call(&mut self) {
        if let Some(step) = self.open.last_mut() {
            step.own.is_unknown = true;
        }
    }

    /// The current step evaluates its operands in a fixed order, and maybe not all of them.
    pub fn note_sequence(&mut self) {
        if let Some(step) = self.open.last_mut() {
            step.sequencing = Sequencing::Fixed;
        }
    }
}

impl<'a> Lowerer<'a> {
    /// Notes that the current step reads or writes a place.
    pub fn note_access(&mut self, operand: &Operand, access: Access) {
        if self.order.open.is_empty() || self.mode != Mode::Running {
            return;
        }
        let (datum, name) = match &operand.place {
            Place::Variable(variable) => {
                (Datum::Variable(*variable), Some(self.program.read(*variable)))
            }
            Place::Memory(address) | Place::Bits(address, _) => {
                let is_stable = !address.reads_memory() && !self.reads_global(address);
                let mut name = address.clone().load(Scalar::BYTE);
                // Bit-fields share an address, and differ in their first bits.
                if let Place::Bits(_, field) = operand.place {
                    let first_bit = Expression::constant(field.shift.into(), Scalar::BYTE);
                    name = name.binary(BinaryOperator::ShiftRight, first_bit);
                }
                (Datum::at(address), is_stable.then_some(name))
            }
        };
        self.order.note(datum, access);
        if let Some((step, name)) = self.order.open.last_mut().zip(name)
            && self.library_call.is_none()
        {
            step.places.push((name, access));
        }
    }

    /// Evaluates an expression by `work`, once for each order that the plan has for it.
    pub fn in_order(
        &mut self,
        expr: &'a Expr<'a>,
        work: &dyn Fn(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        let may_matter = expr.has_effects || self.may_have_threads();
        if !may_matter && self.order.open.is_empty() && self.order.plan.is_none() {
            return work(self);
        }
        let sequencing = match &*expr.form {
            Form::Infix(Infix::And | Infix::Or, ..)
            | Form::Conditional(..)
            | Form::Comma(_)
            | Form::Block(_) => Sequencing::Fixed,
            Form::Call(..) => Sequencing::Call,
            _ => Sequencing::None,
        };
        self.ordered(Step::new(node(expr), Some(expr), sequencing), expr.span, work)
    }

    /// Likewise for the expressions in a list of initial values.
    pub fn in_list_order(
        &mut self,
        list: &'a Initializer<'a>,
        span: Span,
        work: &dyn Fn(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        self.ordered(Step::new(node(list), None, Sequencing::Indeterminate), span, work)
    }

    fn ordered(
        &mut self,
        step: Step<'a>,
        span: Span,
        work: &dyn Fn(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        if self.options.has_simple_rules()
            || self.mode != Mode::Running
            || self.library_call.is_some()
        {
            return work(self);
        }
        if let Some(plan) = self.order.plan.clone() {
            return self.follow_plan(&plan, step.node, span, work);
        }
        self.order.open.push(step);
        let result = work(self);
        let step = self.order.open.pop().expect("it was just pushed");
        match self.order.open.last_mut() {
            Some(parent) if !step.is_idle() => parent.operands.push(step),
            None if step.may_conflict() => self.order.finished.push(step),
            _ => {}
        }
        result
    }

    fn follow_plan(
        &mut self,
        plan: &Plan<'a>,
        root: Node,
        span: Span,
        work: &dyn Fn(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        if let Some(known) = self.order.known.get(&root) {
            return Ok(known.clone());
        }
        if plan.unsequenced.contains(&root) {
            self.emit_last(Action::error(Fault::Unsequenced), span);
        }
        let Some(choice) = plan.choices.get(&root) else { return work(self) };
        let chosen = self.input(&Type::Integer(Scalar::BYTE), InputSource::Order, span).expression;
        let mut ends = Vec::new();
        for (number, steps) in choice.orders.iter().enumerate() {
            let (this_order, others) = (self.location(), self.location());
            let is_last = number + 1 == choice.orders.len() && choice.is_complete;
            let number = Expression::constant(number as u64, Scalar::BYTE);
            match is_last {
                true => self.join(this_order, span),
                false => self.split(
                    chosen.clone().binary(BinaryOperator::Equal, number),
                    this_order,
                    others,
                    span,
                ),
            }
            self.at = this_order;
            let value = self.take_steps(steps, work)?;
            ends.push((std::mem::replace(&mut self.at, others), value));
        }
        if !choice.is_complete {
            self.give_up(&Type::Void, "Trying every order of the side effects here", span);
        }
        self.merge(&ends[0].1.ty.clone(), ends, span)
    }

    /// Evaluates some operands now, and then the whole with their values.
    fn take_steps(
        &mut self,
        steps: &[&'a Expr<'a>],
        work: &dyn Fn(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        for &expr in steps {
            let value = self.value(expr)?;
            let value = self.freeze(value, expr.span)?;
            self.order.known.insert(node(expr), value);
        }
        let value = work(self);
        for &expr in steps {
            self.order.known.remove(&node(expr));
        }
        value
    }

    /// A copy that no later side effect changes, not even one on a local variable.
    pub fn freeze(&mut self, value: Value, span: Span) -> Checked<Value> {
        let mut is_fixed = !value.expression.reads_memory();
        value.expression.for_each_variable(&mut |it| is_fixed &= self.program[it].is_temporary);
        if is_fixed || !value.ty.is_scalar() {
            self.settle(value, span)
        } else {
            Ok(self.copy(value, span))
        }
    }
}
