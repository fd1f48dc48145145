//! `return`, and functions that end without one. That is an error only if the result is used.

use super::*;

#[derive(Default)]
pub struct Results {
    /// A gap at each place where a function that has a result ends without giving one.
    missing: Vec<(LocationId, LocationId, Span)>,
    /// The calls whose results nobody uses.
    pub ignored: FxHashSet<EdgeId>,
}

impl<'a> Lowerer<'a> {
    pub fn give_back(&mut self, expr: Option<&'a Expr<'a>>, span: Span) -> Checked<()> {
        let (operand, end) = match &self.library_call {
            Some(call) => (call.result.clone(), call.end),
            None => (self.result_operand(), self.program[self.function()].exit),
        };
        match (expr, operand) {
            (Some(expr), Some(operand)) => {
                let value = self.value(expr)?;
                let value = self.assignable(value, &operand.ty, expr.span)?;
                self.write(&operand, value, span)?;
            }
            (Some(expr), None) => self.effects(expr)?,
            (None, Some(_)) => self.leave_without_result(span),
            (None, None) => {}
        }
        self.jump(end, span);
        Ok(())
    }

    fn result_operand(&self) -> Option<Operand> {
        let (ty, destination) = self.returned.clone();
        let variable = self.program[self.function()].result.map(Place::Variable);
        Some(Operand::new(ty, variable.or(destination.map(Place::Memory))?))
    }

    /// `main` then gives 0.
    pub fn leave_without_result(&mut self, span: Span) {
        let Some(operand) = self.result_operand() else { return };
        let is_main = &*self.program[self.function()].name == "main";
        if !is_main {
            let (from, to) = (self.at, self.location());
            self.results.missing.push((from, to, span));
            self.at = to;
        }
        self.reset(&operand, is_main, span);
    }

    /// Bridges each gap, or leads it to the error. A function whose result is used by only some of
    /// its calls gets a last parameter that tells it which.
    pub fn check_missing_results(&mut self) {
        let mut flags = Table::default();
        for (from, to, span) in std::mem::take(&mut self.results.missing) {
            self.at = from;
            let function = self.function();
            if self.options.asks(Check::Other) && !self.options.partial && self.is_reached(from) {
                let is_ignored =
                    flags.entry(function).or_insert_with(|| self.is_result_ignored(function));
                self.check(is_ignored.clone(), Fault::MissingReturn, Vec::new(), span);
            }
            self.join(to, span);
        }
    }

    fn is_reached(&self, location: LocationId) -> bool {
        let entry = self.program[self.program[location].function].entry;
        let mut seen = FxHashSet::default();
        let mut pending = vec![location];
        while let Some(at) = pending.pop() {
            if at == entry {
                return true;
            }
            let sources = self.program[at].incoming.iter().map(|&edge| self.program[edge].from);
            pending.extend(sources.filter(|&from| seen.insert(from)));
        }
        false
    }

    /// One bit, within the function.
    fn is_result_ignored(&mut self, function: FunctionId) -> Expression {
        let truth = |holds: bool| Expression::constant(holds.into(), Scalar::BOOL);
        let calls = self
            .program
            .edge_ids()
            .filter(|&it| self.program[it].action.callee() == Some(function));
        let is_ignored = |edge: EdgeId| {
            self.results.ignored.contains(&edge)
                || matches!(self.program[edge].action, Action::Thread(_))
        };
        let calls: Vec<_> = calls.map(|edge| (edge, is_ignored(edge))).collect();
        // With no call in the file, it is the entry of a comparison.
        if calls.iter().all(|(_, is_ignored)| !is_ignored) {
            return truth(false);
        }
        if calls.iter().all(|(_, is_ignored)| *is_ignored) {
            return truth(true);
        }
        let name = Name { text: "result_is_ignored", span: self.program[function].span };
        let flag = self.new_variable(name, &Type::BOOL, Some(function));
        self.program[function].parameters.push(flag);
        for (edge, is_ignored) in calls {
            if let Action::Call { arguments, .. }
            | Action::Thread(ThreadAction::Spawn { arguments, .. }) =
                &mut self.program[edge].action
            {
                arguments.push(truth(is_ignored));
            }
        }
        self.program.read(flag)
    }
}
