//! What the printing functions write to the standard output.

use heaplight_c::Scalar;

use super::memory::Memory;

/// The value of `stdout` in the built-in header.
const STANDARD_OUTPUT: u64 = 32;

/// None for another function, or for a conversion with flags, a width or a float.
pub fn printed(name: &str, arguments: &[(u64, Scalar)], memory: &Memory) -> Option<Vec<u8>> {
    match (name, arguments) {
        ("fflush", _) => Some(Vec::new()),
        ("putchar", [(byte, _)]) => Some(vec![*byte as u8]),
        ("puts", [(text, _)]) => Some([memory.string(*text)?, vec![b'\n']].concat()),
        ("printf", [(format, _), rest @ ..])
        | ("fprintf", [(STANDARD_OUTPUT, _), (format, _), rest @ ..]) => {
            formatted(&memory.string(*format)?, rest, memory)
        }
        _ => None,
    }
}

fn formatted(format: &[u8], arguments: &[(u64, Scalar)], memory: &Memory) -> Option<Vec<u8>> {
    let (mut text, mut format, mut arguments) =
        (Vec::new(), format.iter().copied(), arguments.iter());
    while let Some(byte) = format.next() {
        let conversion =
            if byte == b'%' { format.find(|next| !b"lz".contains(next))? } else { b'%' };
        if conversion == b'%' {
            text.push(byte);
            continue;
        }
        let &(value, scalar) = arguments.next()?;
        text.extend(match conversion {
            b'd' | b'i' => Scalar { signed: true, ..scalar }.number(value).to_string().into_bytes(),
            b'u' => value.to_string().into_bytes(),
            b'x' => format!("{value:x}").into_bytes(),
            b'c' => vec![value as u8],
            b's' => memory.string(value)?,
            _ => return None,
        });
    }
    Some(text)
}
