/// The type of a value. A `u64` holds a value with the unused high bits at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar {
    /// 1, 8, 16, 32 or 64.
    pub bits: u8,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOperator {
    Negate,
    /// Flips each bit; on one bit, that is `!`.
    Not,
}

/// Both operands have one type, whose sign picks the variant of division, `>>` and `<`.
/// Division by zero and oversized shifts follow SMT-LIB; the front end guards them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Add,
    /// Moves a pointer by a number of bytes. It adds, and says that the object stays the same.
    Advance,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// Bitwise; on one bit, that is `&&`.
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Scalar {
    pub const BOOL: Scalar = Scalar::unsigned(1);
    pub const BYTE: Scalar = Scalar::unsigned(8);
    pub const INT: Scalar = Scalar { bits: 32, signed: true };

    pub const fn unsigned(bits: u8) -> Scalar {
        Scalar { bits, signed: false }
    }

    pub fn bytes(self) -> u64 {
        self.bits.div_ceil(8).into()
    }

    pub fn truncate(self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - self.bits))
    }

    /// The number that the bits stand for.
    pub fn number(self, value: u64) -> i128 {
        let unused = 64 - self.bits;
        if self.signed { ((value << unused) as i64 >> unused).into() } else { value.into() }
    }

    pub fn convert(self, value: u64, to: Scalar) -> u64 {
        to.truncate(self.number(value) as u64)
    }
}

impl UnaryOperator {
    pub fn apply(self, scalar: Scalar, value: u64) -> u64 {
        scalar.truncate(match self {
            UnaryOperator::Negate => value.wrapping_neg(),
            UnaryOperator::Not => !value,
        })
    }
}

impl BinaryOperator {
    /// A comparison yields one bit; the others yield their operands' type.
    pub fn is_comparison(self) -> bool {
        self.negated().is_some()
    }

    pub fn negated(self) -> Option<BinaryOperator> {
        use BinaryOperator::*;
        Some(match self {
            Equal => NotEqual,
            NotEqual => Equal,
            Less => GreaterEqual,
            LessEqual => Greater,
            Greater => LessEqual,
            GreaterEqual => Less,
            _ => return None,
        })
    }

    /// `scalar` is the type of the operands.
    pub fn apply(self, scalar: Scalar, left: u64, right: u64) -> u64 {
        use BinaryOperator::*;
        let (first, second) = (scalar.number(left), scalar.number(right));
        scalar.truncate(match self {
            Add | Advance => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Multiply => left.wrapping_mul(right),
            Divide => first.checked_div(second).unwrap_or(if first < 0 { 1 } else { -1 }) as u64,
            Remainder => first.checked_rem(second).unwrap_or(first) as u64,
            ShiftLeft => (first << right.min(64)) as u64,
            ShiftRight => (first >> right.min(64)) as u64,
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
            Equal => (left == right).into(),
            NotEqual => (left != right).into(),
            Less => (first < second).into(),
            LessEqual => (first <= second).into(),
            Greater => (first > second).into(),
            GreaterEqual => (first >= second).into(),
        })
    }

    pub fn symbol(self) -> &'static str {
        use BinaryOperator::*;
        match self {
            Add | Advance => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            Remainder => "%",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            And => "&",
            Or => "|",
            Xor => "^",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            LessEqual => "<=",
            Greater => ">",
            GreaterEqual => ">=",
        }
    }

    /// As in C: higher binds tighter. `||` has 1 and `&&` has 2.
    pub fn precedence(self) -> u8 {
        use BinaryOperator::*;
        match self {
            Or => 3,
            Xor => 4,
            And => 5,
            Equal | NotEqual => 6,
            Less | LessEqual | Greater | GreaterEqual => 7,
            ShiftLeft | ShiftRight => 8,
            Add | Advance | Subtract => 9,
            Multiply | Divide | Remainder => 10,
        }
    }
}
