//! Threads, mutexes, semaphores and atomic sections. `library/threads.c` builds the rest on them.

use super::*;

/// These change nothing that a correct program can see.
const HARMLESS: &str = "pthread_mutex_destroy pthread_cond_destroy pthread_rwlock_destroy
    pthread_barrier_destroy sem_destroy sched_yield pthread_yield pthread_detach pthread_attr_init
    pthread_attr_destroy pthread_attr_setdetachstate";

impl Lowerer<'_> {
    /// Then an address must be computed once, since another thread may change what it comes from.
    pub fn may_have_threads(&self) -> bool {
        self.callees.contains_key("pthread_create")
    }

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
            ("__wakes_without_signal" | "__wakes_a_later_thread", []) => {
                let source = InputSource::Nondet(name.trim_start_matches('_').into());
                return Ok(Some(self.input(&Type::BOOL, source, span)));
            }
            _ if HARMLESS.split_ascii_whitespace().any(|harmless| harmless == name) => {
                return Ok(Some(self.constant(0, &Type::INT)));
            }
            _ => return Ok(None),
        };
        self.emit(Action::Thread(action), span);
        Ok(Some(self.constant(0, &Type::INT)))
    }

    /// Each thread has an `errno` of its own, and the program has only one.
    pub fn refuse_shared_errno(&self) -> Checked<()> {
        let is_spawn =
            |edge: &&Edge| matches!(edge.action, Action::Thread(ThreadAction::Spawn { .. }));
        match self.program.edges.iter().find(is_spawn) {
            Some(spawn) if self.errno.is_some() => {
                unsupported(spawn.span, "A thread in a program that uses `errno`")
            }
            _ => Ok(()),
        }
    }

    /// In a function that nothing calls, `pthread_exit` is a `return`.
    pub fn end_threads(&mut self) {
        self.end_process_with_main();
        self.make_atomic_functions();
        for (at, value, span) in std::mem::take(&mut self.thread_exits) {
            self.at = at;
            let function = self.function();
            let calls = |edge: &Edge| matches!(edge.action, Action::Call { callee, .. } if callee == function);
            if self.program.edges.iter().any(calls) {
                self.give_up(&Type::Void, "`pthread_exit` in a function that is called", span);
                continue;
            }
            let Function { result, exit, ref name, .. } = self.program[function];
            let is_main = &**name == "main";
            let value = if is_main { self.word(0) } else { value };
            // The process goes on, so the locals of `main` can be outlived too.
            for object in self.program.object_ids() {
                if is_main && self.program[object].kind == ObjectKind::Local(function) {
                    let address = self.address_of(object);
                    self.emit(Action::Release { address, storage: Storage::Stack }, span);
                }
            }
            if let Some(target) = result {
                let value = value.convert(self.program[target].scalar);
                self.emit(Action::Assign { target, value }, span);
            }
            self.jump(exit, span);
        }
    }

    /// For a comparison, a `return` from `main` stops all threads, but its `pthread_exit` does not.
    fn end_process_with_main(&mut self) {
        let is_asked = self.options.purpose == Purpose::Equivalence && !self.options.partial;
        if let Some(main) = self.program.function_named("main")
            && is_asked
            && self.program.starts_threads()
            && !self.program.edges.iter().any(|edge| edge.action.callee() == Some(main))
        {
            let result =
                self.program[main].result.map(|it| self.program.read(it).convert(Scalar::INT));
            let status = result.or(Some(Expression::constant(0, Scalar::INT)));
            let Function { exit, .. } = self.program[main];
            self.program.insert_at(
                exit,
                Action::Exit { status },
                self.program[main].closing_brace(),
            );
            self.program[main].exit = self.program.add_location(main);
        }
    }

    /// By SV-COMP's rules, a function whose name starts so runs without interruption.
    fn make_atomic_functions(&mut self) {
        for function in self.program.function_ids() {
            let Function { ref name, span, .. } = self.program[function];
            let action = match name.strip_prefix("__VERIFIER_atomic_") {
                Some("begin") => ThreadAction::AtomicBegin,
                Some("end") => ThreadAction::AtomicEnd,
                Some(_) => {
                    let begin = Action::Thread(ThreadAction::AtomicBegin);
                    self.program.prepend(function, [begin].into_iter(), span);
                    ThreadAction::AtomicEnd
                }
                None => continue,
            };
            self.program.append(function, Action::Thread(action));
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
