//! What the printing functions write to the standard output.

use heaplight_c::{STANDARD_OUTPUT, Scalar};

use super::memory::Memory;

/// None for another function, or for a conversion with a precision or of a float.
pub fn printed(name: &str, arguments: &[(u64, Scalar)], memory: &Memory) -> Option<Vec<u8>> {
    match (name, arguments) {
        ("fputs", [(text, _), (STANDARD_OUTPUT, _)]) => memory.string(*text),
        ("putchar", [(byte, _)]) => Some(vec![*byte as u8]),
        ("puts", [(text, _)]) => Some([memory.string(*text)?, vec![b'\n']].concat()),
        ("printf", [(format, _), rest @ ..]) => formatted(&memory.string(*format)?, rest, memory),
        _ => None,
    }
}

fn formatted(format: &[u8], arguments: &[(u64, Scalar)], memory: &Memory) -> Option<Vec<u8>> {
    let (mut text, mut rest, mut arguments) = (Vec::new(), format, arguments.iter());
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..start]);
        let after = &rest[start + 1..];
        let length = after.iter().position(|byte| !b"-0123456789lz".contains(byte))?;
        rest = &after[length + 1..];
        if after[length] == b'%' {
            text.push(b'%');
            continue;
        }
        let &(value, scalar) = arguments.next()?;
        let item = match after[length] {
            b'd' | b'i' => Scalar { signed: true, ..scalar }.number(value).to_string().into_bytes(),
            b'u' => value.to_string().into_bytes(),
            b'x' => format!("{value:x}").into_bytes(),
            b'c' => vec![value as u8],
            b's' => memory.string(value)?,
            _ => return None,
        };
        let width = std::str::from_utf8(&after[..length]).ok()?.trim_end_matches(['l', 'z']);
        text.extend(padded(item, width, b"cs".contains(&after[length]))?);
    }
    text.extend(rest);
    Some(text)
}

/// `width` is as written, such as `-5` or `02`.
fn padded(mut item: Vec<u8>, width: &str, is_text: bool) -> Option<Vec<u8>> {
    let least: i8 = if width.is_empty() { 0 } else { width.parse().ok()? };
    let (at, filler) = match width.bytes().next() {
        Some(b'-') => (item.len(), b' '),
        Some(b'0') if !is_text => (usize::from(item.starts_with(b"-")), b'0'),
        _ => (0, b' '),
    };
    let missing = usize::from(least.unsigned_abs()).saturating_sub(item.len());
    item.splice(at..at, std::iter::repeat_n(filler, missing));
    Some(item)
}
