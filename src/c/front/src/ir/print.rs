//! Automata in the notation of C, for people.

use std::fmt::Write;

use super::*;

pub(super) const PREFIX: u8 = 11;

impl Program {
    /// Leaves out the conversions that keep every number.
    pub fn show_expression(&self, expression: &Expression) -> String {
        self.show_within(expression, 0)
    }

    /// As the operand of a prefix operator. A constant may be known to be a pointer.
    pub(super) fn show_operand(&self, expression: &Expression, is_pointer: bool) -> String {
        let (text, precedence) = if is_pointer {
            self.show_pointer(expression)
        } else {
            self.show_number(expression, false)
        };
        if precedence < PREFIX { format!("({text})") } else { text }
    }

    fn show_as(&self, expression: &Expression, is_pointer: bool) -> String {
        if is_pointer { self.show_pointer(expression).0 } else { self.show_expression(expression) }
    }

    pub(super) fn show_within(&self, expression: &Expression, outer: u8) -> String {
        self.show_part(expression, outer, false)
    }

    /// Where an expression counts the bytes of an object, its conversions are left out.
    fn show_part(&self, expression: &Expression, outer: u8, counts_bytes: bool) -> String {
        let (text, precedence) = match &expression.kind {
            ExpressionKind::Convert(operand)
                if expression.scalar.holds_all_of(operand.scalar)
                    || counts_bytes && expression.scalar == self.pointer =>
            {
                return self.show_part(operand, outer, false);
            }
            _ if self.is_pointer(expression) => self.show_pointer(expression),
            _ => self.show_number(expression, counts_bytes),
        };
        if precedence < outer { format!("({text})") } else { text }
    }

    /// With the precedence of its outermost operator.
    fn show_number(&self, expression: &Expression, counts_bytes: bool) -> (String, u8) {
        use ExpressionKind::*;
        let scalar = expression.scalar;
        let prefixed = |prefix: &str, operand| {
            (format!("{prefix}{}", self.show_within(operand, PREFIX)), PREFIX)
        };
        match &expression.kind {
            Constant(value) => {
                let signed = scalar.signed || counts_bytes;
                (Scalar { signed, ..scalar }.number(*value).to_string(), PREFIX)
            }
            Variable(variable) => (self[*variable].name.to_string(), PREFIX),
            Address { .. } => self.show_pointer(expression),
            Load(address) => (self.show_place(address, scalar), PREFIX),
            Query(query, pointer) => {
                (format!("{}({})", query.name(), self.show_pointer(pointer).0), PREFIX)
            }
            Binary(BinaryOperator::Or, parts)
                if parts[1].as_constant() == Some(self.space().margin())
                    && let Binary(BinaryOperator::ShiftLeft, shifted) = &parts[0].kind
                    && shifted[1].as_constant() == Some(self.region_bits.into()) =>
            {
                (format!("block({})", self.show_expression(&shifted[0])), PREFIX)
            }
            Convert(operand) => prefixed(&format!("({})", scalar.name()), operand),
            Unary(UnaryOperator::Negate, operand) => prefixed("-", operand),
            Unary(_, operand) => prefixed(if scalar == Scalar::BOOL { "!" } else { "~" }, operand),
            Binary(operator, parts) => {
                let (symbol, level) = match (operator, scalar) {
                    (BinaryOperator::Or, Scalar::BOOL) => ("||", 1),
                    (BinaryOperator::And, Scalar::BOOL) => ("&&", 2),
                    _ => (operator.symbol(), operator.precedence()),
                };
                let compares = operator.is_comparison();
                let counts_bytes = counts_bytes || compares && parts.iter().any(has_query);
                let side = |index: usize| match &parts[index].kind {
                    Constant(_) if compares && self.is_pointer(&parts[1 - index]) => {
                        self.show_pointer(&parts[index]).0
                    }
                    _ => self.show_part(&parts[index], level + index as u8, counts_bytes),
                };
                let right = side(1);
                match right.strip_prefix('-') {
                    Some(amount) if symbol == "+" && parts[1].as_constant().is_some() => {
                        (format!("{} - {amount}", side(0)), level)
                    }
                    _ => (format!("{} {symbol} {right}", side(0)), level),
                }
            }
            Conditional(parts) => {
                let [test, then, otherwise] =
                    parts.each_ref().map(|part| self.show_within(part, 1));
                (format!("{test} ? {then} : {otherwise}"), 0)
            }
        }
    }

    pub fn show_action(&self, action: &Action) -> String {
        let show = |expression| self.show_expression(expression);
        let call = |name: &str| {
            let shown: Vec<_> = action.expressions().into_iter().map(show).collect();
            format!("{name}({})", shown.join(", "))
        };
        let effect = match action {
            Action::Skip => "skip".into(),
            Action::Assume { condition, holds: true } => format!("[{}]", show(condition)),
            Action::Assume { condition, .. } => {
                format!("[{}]", self.show_expression(&condition.clone().unary(UnaryOperator::Not)))
            }
            Action::Assign { target, value } => {
                self.show_as(value, self[*target].pointee_size.is_some())
            }
            Action::Input { source: InputSource::Uninitialised, .. } => "?".into(),
            Action::Input { source: InputSource::External(name), .. } => format!("{name}(…)"),
            Action::Input { source, .. } => {
                format!("{}()", source.name().trim_start_matches("__VERIFIER_"))
            }
            Action::Approximate { operation, .. } => format!("‹{operation}›"),
            Action::Store { address, value } => {
                format!(
                    "{} = {}",
                    self.show_place(address, value.scalar),
                    self.show_as(value, self.holds_pointer(address, value.scalar))
                )
            }
            Action::Fill { byte: None, .. } => call("uninitialised"),
            Action::Fill { address, size, byte: Some(byte) } => {
                format!("memset({}, {}, {})", show(address), show(byte), show(size))
            }
            Action::Copy { .. } => call("memmove"),
            Action::Allocate { storage: Storage::Heap, .. } => call("malloc"),
            Action::Allocate { .. } => call("alloca"),
            Action::Release { storage: Storage::Heap, .. } => call("free"),
            Action::Release { .. } => call("end_of_scope"),
            Action::SetHeader { .. } => call("allocated"),
            Action::External { name, arguments, .. } => {
                format!("{name}({})", arguments.iter().map(show).collect::<Vec<_>>().join(", "))
            }
            Action::Call { callee, arguments, .. } => {
                let is_pointer =
                    self[*callee].parameters.iter().map(|&it| self[it].pointee_size.is_some());
                let shown: Vec<_> =
                    arguments.iter().zip(is_pointer).map(|(it, is)| self.show_as(it, is)).collect();
                format!("{}({})", self[*callee].name, shown.join(", "))
            }
            Action::Thread(thread) => match thread {
                ThreadAction::Spawn { function, .. } => {
                    format!("spawn {}", call(&self[*function].name))
                }
                ThreadAction::Join { .. } => call("join"),
                ThreadAction::Lock(_) => call("lock"),
                ThreadAction::Unlock(_) => call("unlock"),
                ThreadAction::Wait(_) => call("sem_wait"),
                ThreadAction::Post(_) => call("sem_post"),
                ThreadAction::AtomicBegin => "atomic {".into(),
                ThreadAction::AtomicEnd => "}".into(),
            },
            Action::Error { .. } => "error".into(),
            Action::Exit { .. } => call("exit"),
            Action::Unsupported { reason } => format!("‹{reason}›"),
        };
        match action.target() {
            Some(target) => format!("{} = {effect}", self[target].name),
            None => effect,
        }
    }

    /// One line for each edge of a function, with its locations counted from the entry.
    pub fn show_function(&self, function: FunctionId) -> String {
        let first = self[function].entry.0;
        self.edges_of(function).fold(String::new(), |mut text, edge| {
            let (from, to) = (edge.from.0 - first, edge.to.0 - first);
            let _ = writeln!(text, "{from} -> {to}: {}", self.show_action(&edge.action));
            text
        })
    }
}

fn has_query(expression: &Expression) -> bool {
    matches!(expression.kind, ExpressionKind::Query(..))
        || expression.operands().iter().any(has_query)
}

impl Query {
    pub fn name(self) -> &'static str {
        match self {
            Query::Object => "object",
            Query::Offset => "offset",
            Query::Size => "size",
            Query::IsOnHeap => "on_heap",
            Query::IsReadOnly => "read_only",
        }
    }
}

impl Scalar {
    pub fn name(self) -> &'static str {
        match (self.bits, self.signed) {
            (1, _) => "_Bool",
            (8, true) => "char",
            (8, false) => "unsigned char",
            (16, true) => "short",
            (16, false) => "unsigned short",
            (32, true) => "int",
            (32, false) => "unsigned",
            (_, true) => "long long",
            (_, false) => "unsigned long long",
        }
    }
}
