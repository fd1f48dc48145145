//! Automata in the notation of C, for people.

use std::fmt::Write;

use super::*;

const PREFIX: u8 = 11;

impl Program {
    /// Leaves out the conversions that keep every number.
    pub fn show_expression(&self, expression: &Expression) -> String {
        self.show_within(expression, 0)
    }

    fn show_within(&self, expression: &Expression, outer: u8) -> String {
        use ExpressionKind::*;
        let scalar = expression.scalar;
        let prefixed = |prefix: &str, operand| {
            (format!("{prefix}{}", self.show_within(operand, PREFIX)), PREFIX)
        };
        let (text, precedence) = match &expression.kind {
            Constant(value) => (scalar.number(*value).to_string(), PREFIX),
            Variable(variable) => (self[*variable].name.to_string(), PREFIX),
            Address { object, offset: 0 } => match self[*object].kind {
                ObjectKind::Text => (self[*object].name.to_string(), PREFIX),
                _ => (format!("&{}", self[*object].name), PREFIX),
            },
            Address { object, offset } => (format!("&{} + {offset}", self[*object].name), 9),
            Load(address) => (self.show_place(address, scalar), PREFIX),
            Query(query, pointer) => {
                (format!("{}({})", query.name(), self.show_expression(pointer)), PREFIX)
            }
            Convert(operand) if scalar.holds_all_of(operand.scalar) => {
                return self.show_within(operand, outer);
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
                let left = self.show_within(&parts[0], level);
                (format!("{left} {symbol} {}", self.show_within(&parts[1], level + 1)), level)
            }
            Conditional(parts) => {
                let [test, then, otherwise] =
                    parts.each_ref().map(|part| self.show_within(part, 1));
                (format!("{test} ? {then} : {otherwise}"), 0)
            }
        };
        if precedence < outer { format!("({text})") } else { text }
    }

    /// The memory at an address: `x`, `a[i]`, `p->next` or, failing those, `*(p + 4)`.
    pub fn show_place(&self, address: &Expression, scalar: Scalar) -> String {
        match self.named_cell(address, scalar) {
            Some(cell) => cell.path,
            None => format!("*{}", self.show_within(address, PREFIX)),
        }
    }

    /// The cell that an access is to as a whole, with its full name as its path.
    fn named_cell(&self, address: &Expression, scalar: Scalar) -> Option<MemoryCell> {
        use ExpressionKind::{Address, Binary};
        let (base, offset) = match &address.kind {
            Binary(BinaryOperator::Add | BinaryOperator::Advance, parts)
                if let Some(offset) = parts[1].as_constant() =>
            {
                (&parts[0], offset)
            }
            _ => (address, 0),
        };
        let (name, shape, offset) = match &base.kind {
            &Address { object, offset } => {
                (self[object].name.to_string(), self[object].shape.clone(), offset)
            }
            Binary(BinaryOperator::Add | BinaryOperator::Advance, parts) => {
                let (name, shape) = self.named_element(&parts[0], &parts[1])?;
                (name, shape, offset)
            }
            _ => match self.named_pointer(base)? {
                (name, shape @ Shape::Record(_)) => (format!("{name}->"), shape, offset),
                _ if offset == 0 => return None,
                (name, shape) => (name, Shape::Array(shape.into(), scalar.bytes()), offset),
            },
        };
        let cell = self.cell_at(&shape, offset)?;
        let is_whole = cell.offset == offset && cell.scalar.bytes() == scalar.bytes();
        is_whole.then(|| MemoryCell { path: (name + &cell.path).replace("->.", "->"), ..cell })
    }

    /// With what it points to.
    fn named_pointer(&self, pointer: &Expression) -> Option<(String, Shape)> {
        match &pointer.kind {
            &ExpressionKind::Variable(variable) => {
                Some((self[variable].name.to_string(), self[variable].pointee.clone()))
            }
            ExpressionKind::Load(address) => {
                let cell = self.named_cell(address, self.pointer)?;
                Some((cell.path, Shape::clone(&*cell.pointee?)))
            }
            _ => None,
        }
    }

    fn named_element(&self, array: &Expression, bytes: &Expression) -> Option<(String, Shape)> {
        use ExpressionKind::{Address, Binary, Convert};
        let (index, size) = match &bytes.kind {
            Binary(BinaryOperator::Multiply, by) => (&by[0], by[1].as_constant()?),
            _ => (bytes, 1),
        };
        let (name, element) = match array.kind {
            Address { object, offset: 0 } => match &self[object].shape {
                Shape::Array(element, own) if *own == size => {
                    (self[object].name.to_string(), Shape::clone(element))
                }
                _ => return None,
            },
            _ => self.named_pointer(array)?,
        };
        let index = if let Convert(inner) = &index.kind { inner } else { index };
        Some((format!("{name}[{}]", self.show_expression(index)), element))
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
            Action::Assign { value, .. } => show(value),
            Action::Input { source: InputSource::Uninitialised, .. } => "?".into(),
            Action::Input { source: InputSource::External(name), .. } => format!("{name}(…)"),
            Action::Input { source, .. } => {
                format!("{}()", source.name().trim_start_matches("__VERIFIER_"))
            }
            Action::Approximate { operation, .. } => format!("‹{operation}›"),
            Action::Store { address, value } => {
                format!("{} = {}", self.show_place(address, value.scalar), show(value))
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
            Action::Call { callee, .. } => call(&self[*callee].name),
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
