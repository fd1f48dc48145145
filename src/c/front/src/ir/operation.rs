//! The operations that no prover reasons about. Most on floats can be computed on known values.

use std::fmt;
use std::rc::Rc;

use super::{BinaryOperator, Scalar};

/// The type of a number. A float is carried as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    Integer(Scalar),
    Float,
    Double,
    /// Carried as a `double`, so its arithmetic is not computed.
    LongDouble,
}

/// What an [`super::Action::Approximate`] stands for. It is displayed as a noun phrase, which
/// differs for different operations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Arithmetic on two floats, or a comparison.
    Float(BinaryOperator, Numeric),
    Convert {
        from: Numeric,
        to: Numeric,
    },
    /// A function of `math.h` on floats of one type, by its name for `double`.
    Math(Rc<str>, Numeric),
    /// How `%f` prints a `double` with a precision: the character at an index, or at -1 the length.
    FixedPoint,
    /// The number that a pointer becomes when it is cast to an integer.
    Address,
    /// The result of the named standard function, which may depend on memory and the world.
    Result(Rc<str>),
    /// Anything else, with its noun phrase.
    Other(Rc<str>),
}

impl Numeric {
    /// The number in the bits of a float.
    pub fn decode(self, bits: u64) -> Option<f64> {
        match self {
            Numeric::Float => Some(f32::from_bits(bits as u32).into()),
            Numeric::Double => Some(f64::from_bits(bits)),
            Numeric::Integer(_) | Numeric::LongDouble => None,
        }
    }

    /// The sign of a NaN depends on the processor, so every NaN that is computed is the same one.
    pub fn encode(self, number: f64) -> Option<u64> {
        match self {
            Numeric::Float if number.is_nan() => Some(f32::NAN.to_bits().into()),
            Numeric::Double if number.is_nan() => Some(f64::NAN.to_bits()),
            Numeric::Float => Some((number as f32).to_bits().into()),
            Numeric::Double => Some(number.to_bits()),
            Numeric::Integer(_) | Numeric::LongDouble => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Numeric::Integer(scalar) => scalar.name(),
            Numeric::Float => "float",
            Numeric::Double => "double",
            Numeric::LongDouble => "long double",
        }
    }
}

impl Operation {
    /// Whether equal arguments always give equal results.
    pub fn is_pure(&self) -> bool {
        !matches!(self, Operation::Result(_) | Operation::Other(_))
    }

    /// The exact result, if there is one that every C implementation with IEEE 754 gives.
    pub fn evaluate(&self, arguments: &[u64]) -> Option<u64> {
        match (self, arguments) {
            (&Operation::Float(operator, ty), &[left, right]) => {
                arithmetic(operator, ty, ty.decode(left)?, ty.decode(right)?)
            }
            (&Operation::Convert { from, to }, &[bits]) => convert(from, to, bits),
            (Operation::FixedPoint, &[bits, precision @ ..=100, index]) => {
                let number = Some(f64::from_bits(bits)).filter(|number| !number.is_nan())?;
                let text = format!("{number:.*}", precision as usize);
                let letter = text.as_bytes().get(index as u32 as usize).copied();
                Some(letter.map_or(text.len() as u64, u64::from))
            }
            (Operation::Math(name, ty), _) => {
                let numbers: Option<Vec<f64>> = arguments.iter().map(|&it| ty.decode(it)).collect();
                let result = math(name, &numbers?)?;
                let is_exact = *ty == Numeric::Double || f64::from(result as f32) == result;
                if is_exact || &**name == "sqrt" { ty.encode(result) } else { None }
            }
            _ => None,
        }
    }
}

/// A `double` has enough digits that rounding its result again gives the right `float`.
fn arithmetic(operator: BinaryOperator, ty: Numeric, left: f64, right: f64) -> Option<u64> {
    use BinaryOperator::*;
    match operator {
        Add => ty.encode(left + right),
        Subtract => ty.encode(left - right),
        Multiply => ty.encode(left * right),
        Divide => ty.encode(left / right),
        Equal => Some((left == right).into()),
        NotEqual => Some((left != right).into()),
        Less => Some((left < right).into()),
        LessEqual => Some((left <= right).into()),
        Greater => Some((left > right).into()),
        GreaterEqual => Some((left >= right).into()),
        _ => None,
    }
}

fn convert(from: Numeric, to: Numeric, bits: u64) -> Option<u64> {
    match (from, to) {
        (Numeric::Integer(scalar), Numeric::Float) => {
            Some((scalar.number(bits) as f32).to_bits().into())
        }
        (Numeric::Integer(scalar), _) => to.encode(scalar.number(bits) as f64),
        (_, Numeric::Integer(scalar)) => {
            let number = from.decode(bits).filter(|number| !number.is_nan())? as i128;
            let result = scalar.truncate(number as u64);
            (scalar.number(result) == number).then_some(result)
        }
        _ => to.encode(from.decode(bits)?),
    }
}

/// Only the functions, and the cases of the others, whose results leave a library no freedom.
fn math(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("sqrt", [x]) => x.sqrt(),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("trunc", [x]) => x.trunc(),
        ("round", [x]) => x.round(),
        ("rint" | "nearbyint", [x]) => x.round_ties_even(),
        ("fabs", [x]) => x.abs(),
        ("copysign", [x, y]) => x.copysign(*y),
        ("fmod", [x, y]) => x % y,
        ("fmin", [x, y]) if *x != 0.0 || *y != 0.0 => x.min(*y),
        ("fmax", [x, y]) if *x != 0.0 || *y != 0.0 => x.max(*y),
        ("fmin" | "fmax", [x, y]) if x.to_bits() == y.to_bits() => *x,
        ("pow", [x, y]) => whole_power(*x, *y)?,
        ("sin" | "tan" | "atan", [zero @ 0.0]) => *zero,
        ("cos" | "exp", [0.0]) => 1.0,
        ("log" | "log2" | "log10", [1.0]) => 0.0,
        _ => return None,
    })
}

fn whole_power(base: f64, exponent: f64) -> Option<f64> {
    let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    if !is_whole(base) || !is_whole(exponent) || exponent < 0.0 || base.to_bits() == 1 << 63 {
        return None;
    }
    let power = (base as i128).checked_pow(u32::try_from(exponent as u64).ok()?)?;
    (power as f64 as i128 == power).then_some(power as f64)
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const FLOATS: &str = "floating-point arithmetic";
        match self {
            Operation::Float(operator, ty) => {
                write!(out, "{FLOATS} (`{}` on `{}`)", operator.symbol(), ty.name())
            }
            Operation::Convert { from, to } => {
                write!(out, "{FLOATS} (from `{}` to `{}`)", from.name(), to.name())
            }
            Operation::Math(name, ty) => write!(out, "{FLOATS} (`{name}` on `{}`)", ty.name()),
            Operation::FixedPoint => write!(out, "{FLOATS} (printing with `%f`)"),
            Operation::Address => out.write_str("where an object lies in memory"),
            Operation::Result(name) => write!(out, "the result of `{name}`"),
            Operation::Other(phrase) => out.write_str(phrase),
        }
    }
}
