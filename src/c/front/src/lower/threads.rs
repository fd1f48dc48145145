//! Threads, mutexes, semaphores and atomic sections.

use super::*;

impl Lowerer<'_> {
    /// None if the function is none of theirs.
    pub fn threads(
        &mut self,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let word = |index: usize| arguments[index].expression.clone().convert(self.program.pointer);
        let action = match (name, arguments) {
            ("pthread_create", [handle, _, routine, argument]) => {
                return self.spawn(handle, routine, argument, span).map(Some);
            }
            ("pthread_join", [_, result]) if result.expression.as_constant() == Some(0) => {
                ThreadAction::Join { handle: word(0), result: None }
            }
            ("pthread_join", [_, _]) => {
                let (handle, ty) = (word(0), Type::Void.pointer());
                let operand = Operand::new(ty.clone(), Place::Memory(word(1)));
                let value = self.produce(&ty, span, |target| {
                    Action::Thread(ThreadAction::Join { handle, result: Some(target) })
                });
                self.write(&operand, value, span)?;
                return Ok(Some(self.constant(0, &Type::INT)));
            }
            ("pthread_exit", [_]) => {
                self.thread_exits.push((self.at, word(0), span));
                self.at = self.location();
                return Ok(Some(self.constant(0, &Type::INT)));
            }
            ("pthread_mutex_lock", [_]) => ThreadAction::Lock(word(0)),
            ("pthread_mutex_unlock", [_]) => ThreadAction::Unlock(word(0)),
            ("sem_wait", [_]) => ThreadAction::Wait(word(0)),
            ("sem_post", [_]) => ThreadAction::Post(word(0)),
            ("__VERIFIER_atomic_begin", []) => ThreadAction::AtomicBegin,
            ("__VERIFIER_atomic_end", []) => ThreadAction::AtomicEnd,
            ("pthread_mutex_init", [_, state]) | ("sem_init", [_, _, state])
                if name == "sem_init" || state.expression.as_constant() == Some(0) =>
            {
                self.emit(
                    Action::Store {
                        address: word(0),
                        value: state.expression.clone().convert(Scalar::INT),
                    },
                    span,
                );
                return Ok(Some(self.constant(0, &Type::INT)));
            }
            ("pthread_mutex_destroy" | "sem_destroy" | "sched_yield", _) => {
                return Ok(Some(self.constant(0, &Type::INT)));
            }
            _ => return Ok(None),
        };
        self.emit(Action::Thread(action), span);
        Ok(Some(self.constant(0, &Type::INT)))
    }

    /// In a function that nothing calls, `pthread_exit` is a `return`.
    pub fn end_threads(&mut self) {
        for (at, value, span) in std::mem::take(&mut self.thread_exits) {
            self.at = at;
            let function = self.function();
            let calls = |edge: &Edge| matches!(edge.action, Action::Call { callee, .. } if callee == function);
            if self.program.edges.iter().any(calls) {
                self.give_up(&Type::Void, "`pthread_exit` in a function that is called", span);
                continue;
            }
            let Function { result, exit, ref name, .. } = self.program[function];
            let value = if &**name == "main" { self.word(0) } else { value };
            if let Some(target) = result {
                let value = value.convert(self.program[target].scalar);
                self.emit(Action::Assign { target, value }, span);
            }
            self.jump(exit, span);
        }
    }

    fn spawn(
        &mut self,
        handle: &Value,
        routine: &Value,
        argument: &Value,
        span: Span,
    ) -> Checked<Value> {
        let callee = self.callee_at(&routine.expression).map(|index| &self.callees[index]);
        let Some(Callee { function: Some(function), signature, .. }) =
            callee.filter(|callee| !matches!(callee.signature.result, Type::Record(_)))
        else {
            return Ok(self.give_up(
                &Type::INT,
                "A thread that does not start in a function of this file, given by name,",
                span,
            ));
        };
        let (function, signature) = (*function, signature.clone());
        let arguments = self.bind(&signature, vec![argument.clone()], span)?;
        let operand = Operand::new(
            self.size_type(),
            Place::Memory(handle.expression.clone().convert(self.program.pointer)),
        );
        let value = self.produce(&operand.ty, span, |handle| {
            Action::Thread(ThreadAction::Spawn { handle, function, arguments })
        });
        self.write(&operand, value, span)?;
        Ok(self.constant(0, &Type::INT))
    }
}
