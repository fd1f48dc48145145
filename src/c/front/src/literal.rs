//! The values of numbers, characters and strings.

use heaplight_source::Span;

use crate::Scalar;
use crate::error::{Checked, malformed, unsupported};

pub enum Number {
    Integer(u64, Scalar),
    /// With the size of its type in bytes; none for `long double`.
    Float(f64, Option<u64>),
}

/// The types have at least `int_bits` bits, and `long` has `long_bits`.
pub fn number(text: &str, span: Span, int_bits: u8, long_bits: u8) -> Checked<Number> {
    let lower = text.to_ascii_lowercase();
    let is_hexadecimal = lower.starts_with("0x");
    let not_a_number = || malformed(span, format!("`{text}` is not a number."));
    if lower.contains(if is_hexadecimal { &['p'][..] } else { &['.', 'e'] }) {
        let digits = lower.strip_suffix(['f', 'l']).unwrap_or(&lower);
        let size = match &lower[digits.len()..] {
            "f" => Some(4),
            "l" => None,
            _ => Some(8),
        };
        let value = match digits.strip_prefix("0x") {
            Some(digits) => hexadecimal_float(digits),
            None if size == Some(4) => digits.parse::<f32>().ok().map(f64::from),
            None => digits.parse().ok(),
        };
        return value.map_or_else(not_a_number, |value| Ok(Number::Float(value, size)));
    }
    let (body, suffix) = lower.split_at(lower.trim_end_matches(['u', 'l']).len());
    let (digits, radix) = match body.as_bytes() {
        [b'0', b'x', ..] => (&body[2..], 16),
        [b'0', b'b', ..] => (&body[2..], 2),
        [b'0', ..] => (body, 8),
        _ => (body, 10),
    };
    let least_bits = match suffix {
        "" | "u" => int_bits,
        "l" | "ul" | "lu" => long_bits,
        "ll" | "ull" | "llu" => 64,
        _ => return not_a_number(),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return not_a_number();
    }
    let Ok(value) = u64::from_str_radix(digits, radix) else {
        return malformed(span, "This number does not fit in 64 bits.");
    };
    let is_unsigned = suffix.contains('u');
    let fitting = [least_bits, 64]
        .into_iter()
        .flat_map(|bits| [true, false].map(|signed| Scalar { bits, signed }))
        .filter(|scalar| if scalar.signed { !is_unsigned } else { is_unsigned || radix != 10 })
        .find(|scalar| scalar.number(scalar.truncate(value)) == value.into());
    Ok(Number::Integer(value, fitting.unwrap_or(Scalar::unsigned(64))))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two steps, since the whole power of two may lie outside the range of `double`.
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// A character constant is an `int`, and `char` is signed.
pub fn character(text: &str, span: Span) -> Checked<u64> {
    Ok(match bytes(text, span)?[..] {
        [only] => Scalar::INT.truncate(only as i8 as u64),
        ref several => {
            Scalar::INT.truncate(several.iter().fold(0, |all, &next| all << 8 | u64::from(next)))
        }
    })
}

/// What stands between the quotes, without a final zero.
pub fn bytes(text: &str, span: Span) -> Checked<Vec<u8>> {
    let text = text.trim_start_matches("u8");
    if !text.starts_with(['"', '\'']) {
        return unsupported(span, "A wide character or string");
    }
    let mut rest = &text.as_bytes()[1..text.len() - 1];
    let mut decoded = Vec::with_capacity(rest.len());
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'\\' {
            decoded.push(byte);
            continue;
        }
        if matches!(rest.first(), Some(b'0'..=b'7')) {
            decoded.push(take_digits(&mut rest, 8, 3) as u8);
            continue;
        }
        match *rest.split_off_first().unwrap_or(&b'\\') {
            b'\n' => {}
            b'\r' => rest = rest.strip_prefix(b"\n").unwrap_or(rest),
            b'x' => decoded.push(take_digits(&mut rest, 16, usize::MAX) as u8),
            letter @ (b'u' | b'U') => {
                let code = take_digits(&mut rest, 16, if letter == b'u' { 4 } else { 8 });
                let Some(character) = char::from_u32(code) else {
                    return malformed(span, "This escape names no character.");
                };
                decoded.extend(character.to_string().bytes());
            }
            other => {
                let known = b"abtnvfre".iter().position(|&letter| letter == other);
                decoded.push(known.map_or(other, |index| b"\x07\x08\t\n\x0b\x0c\r\x1b"[index]));
            }
        }
    }
    Ok(decoded)
}

fn take_digits(rest: &mut &[u8], radix: u32, most: usize) -> u32 {
    let digits = rest.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (count, value) = digits.fold((0, 0u32), |(count, value), digit| {
        (count + 1, value.wrapping_mul(radix).wrapping_add(digit))
    });
    *rest = &rest[count..];
    value
}
