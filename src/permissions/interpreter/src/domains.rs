//! The functions of domains and algebraic data types.

use heaplight_ivl::{DomainFunctionId, Expression, ExpressionKind, Operator};

use crate::evaluate::matching;
use crate::machine::Machine;
use crate::operators::operate;
use crate::outcome::{Result, Stop, Undecided};
use crate::state::{Cell, State};
use crate::theory::{Law, Shape, application, is_uninterpreted};
use crate::value::Value;

impl Machine<'_> {
    pub fn apply_domain(&mut self, id: DomainFunctionId, arguments: Vec<Value>) -> Result<Value> {
        if let Some(name) = &self.program[id].interpretation {
            return self.interpreted(name, id, &arguments);
        }
        if let Some(value) = self.on_data(id, &arguments)? {
            return Ok(value);
        }
        self.uninterpreted_uses += 1;
        let Some(cell) = self.free_cell(id, arguments.clone())? else {
            return self.forced_value(id, &arguments);
        };
        if self.instantiated.insert((id, arguments.clone())) {
            self.instantiate(id, &arguments)?;
        }
        self.read(&cell)
    }

    fn interpreted(&self, name: &str, id: DomainFunctionId, arguments: &[Value]) -> Result<Value> {
        let operator = match (name, arguments.len()) {
            ("not", 1) => Operator::Not,
            ("-", 1) => Operator::Negate,
            ("=", 2) => Operator::Equal,
            ("+", 2) => Operator::Add,
            ("-", 2) => Operator::Subtract,
            ("*", 2) => Operator::Multiply,
            ("div" | "/", 2) => Operator::Divide,
            ("mod", 2) => Operator::Modulo,
            ("<", 2) => Operator::Less,
            ("<=", 2) => Operator::LessEqual,
            (">", 2) => Operator::Greater,
            (">=", 2) => Operator::GreaterEqual,
            _ => return Err(Undecided::Uninterpreted.into()),
        };
        operate(operator, arguments, &self.program[id].result, Default::default())
            .map_err(|stop| stop.excused(Undecided::Uninterpreted))
    }

    /// A destructor of another constructor than the value's own gives an arbitrary value.
    fn on_data(&mut self, id: DomainFunctionId, arguments: &[Value]) -> Result<Option<Value>> {
        for data_type in &self.written.data_types {
            for (position, constructor) in data_type.constructors.iter().enumerate() {
                if id == constructor.function {
                    return Ok(Some(Value::Data(id, arguments.into())));
                }
                if let [Value::Data(maker, parts)] = arguments
                    && *maker == constructor.function
                {
                    if id == data_type.tag {
                        return Ok(Some(Value::Int(position as i128)));
                    }
                    if let Some(index) = constructor.destructors.iter().position(|it| *it == id) {
                        return Ok(Some(parts[index].clone()));
                    }
                }
            }
        }
        if is_uninterpreted(self.written, id) {
            return Ok(None);
        }
        let cell = self.table_cell(id, arguments.to_vec());
        self.read(&cell).map(Some)
    }

    /// The cell for an application whose value the run may choose.
    pub fn free_cell(
        &mut self,
        id: DomainFunctionId,
        arguments: Vec<Value>,
    ) -> Result<Option<Cell>> {
        let (theory, group) = (self.theory, self.theory.groups[id.0]);
        if !is_uninterpreted(self.written, id) || theory.constrained_groups.contains(&group) {
            return Ok(None);
        }
        if self.groups_in_use.insert(group) {
            for law in &theory.laws {
                if law.shape == Shape::Ground && theory.group_of(law) == Some(group) {
                    self.assume_law(&State::default(), law)?;
                }
            }
        }
        Ok(Some(self.table_cell(id, arguments)))
    }

    fn table_cell(&mut self, id: DomainFunctionId, arguments: Vec<Value>) -> Cell {
        let unknown = self.unknown(&self.program[id].result, false);
        self.domain_values.entry((id, arguments)).or_insert(unknown).clone()
    }

    /// Assumes the instances of the axioms that speak of this application.
    fn instantiate(&mut self, id: DomainFunctionId, arguments: &[Value]) -> Result {
        for law in &self.theory.laws {
            if law.shape == Shape::Distinct(id) {
                let cell = self.table_cell(id, arguments.to_vec());
                let value = self.read(&cell)?;
                let entries =
                    self.domain_values.iter().filter(|((function, _), _)| *function == id);
                if entries.filter(|(_, cell)| cell.value() == Some(&value)).count() > 1 {
                    return Err(Stop::Infeasible);
                }
            }
            let is_about =
                |(function, pattern): &&(_, Vec<_>)| *function == id && law.is_matched_by(pattern);
            if (law.shape == Shape::Pointwise || law.shape == Shape::Inverse(id))
                && let Some((_, pattern)) = law.applications.iter().find(is_about)
            {
                let instance = matching(&State::default(), &law.variables, pattern, arguments);
                self.assume_law(&instance, law)?;
            }
        }
        Ok(())
    }

    /// Nothing checks that an axiom is defined, so an undefined one is no failure. An axiom that
    /// cannot be decided ends the run, even within a claim that could be skipped.
    fn assume_law(&mut self, instance: &State, law: &Law) -> Result {
        let result = match self.guards_hold(instance, law) {
            Ok(true) => self.assume(instance, &law.claim),
            other => other.map(drop),
        };
        if let Err(Stop::Fails(_) | Stop::Undecided(_)) = result {
            self.abandoned = Some(Undecided::Uninterpreted);
        }
        result
    }

    fn guards_hold(&mut self, instance: &State, law: &Law) -> Result<bool> {
        for guard in &law.guards {
            if !self.holds(instance, guard)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The value that an axiom `f(pattern) == value` gives the application in every model.
    fn forced_value(&mut self, id: DomainFunctionId, arguments: &[Value]) -> Result<Value> {
        for law in &self.theory.laws {
            let ExpressionKind::Operation(Operator::Equal, sides) = &*law.claim.kind else {
                continue;
            };
            if let Some((function, pattern)) = application(&sides[0])
                && function == id
                && let Some(value) = self
                    .rewritten(law, pattern, arguments, &sides[1])
                    .map_err(|stop| stop.excused(Undecided::Uninterpreted))?
            {
                return Ok(value);
            }
        }
        Err(Undecided::Uninterpreted.into())
    }

    fn rewritten(
        &mut self,
        law: &Law,
        pattern: &[Expression],
        arguments: &[Value],
        value: &Expression,
    ) -> Result<Option<Value>> {
        let instance = matching(&State::default(), &law.variables, pattern, arguments);
        let applies = instance.store.size() == law.variables.len()
            && self.evaluate_all(&instance, pattern)? == arguments
            && self.guards_hold(&instance, law)?;
        applies.then(|| self.evaluate(&instance, value)).transpose()
    }
}
