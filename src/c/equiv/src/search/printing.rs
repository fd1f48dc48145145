//! The text of one conversion of `printf`.

use heaplight_c::format::{Amount, Conversion};
use heaplight_c::{Numeric, Scalar};

/// `text` is the string at the value, for `%s`. None for a conversion that is not computed.
pub fn converted(
    conversion: &Conversion,
    value: u64,
    word_bits: u8,
    text: Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let Conversion { flags, letter, .. } = *conversion;
    let fixed = |amount| match amount {
        None => Some(None),
        Some(Amount::Fixed(count @ ..256)) => Some(Some(count as usize)),
        Some(_) => None,
    };
    let (width, precision) = (fixed(conversion.width)?, fixed(conversion.precision)?);
    let bits = conversion.length.bits(word_bits);
    let unsigned = Scalar::unsigned(bits).truncate(value);
    let mut item = match (letter, precision) {
        _ if flags.contains(&b'#') => return None,
        (b'd' | b'i', None) => {
            Scalar { bits, signed: true }.number(unsigned).to_string().into_bytes()
        }
        (b'u', None) => unsigned.to_string().into_bytes(),
        (b'o', None) => format!("{unsigned:o}").into_bytes(),
        (b'x', None) => format!("{unsigned:x}").into_bytes(),
        (b'X', None) => format!("{unsigned:X}").into_bytes(),
        (b'c', None) => vec![value as u8],
        (b's', _) => text?.into_iter().take(precision.unwrap_or(usize::MAX)).collect(),
        (b'f', _) => {
            let float = Numeric::Double.decode(value).filter(|float| float.is_finite())?;
            format!("{float:.*}", precision.unwrap_or(6)).into_bytes()
        }
        _ => return None,
    };
    if let Some(sign) = b"+ ".iter().find(|sign| flags.contains(sign))
        && b"dif".contains(&letter)
        && item[0] != b'-'
    {
        item.insert(0, *sign);
    }
    let (at, filler) =
        match (flags.contains(&b'-'), flags.contains(&b'0') && !b"cs".contains(&letter)) {
            (true, _) => (item.len(), b' '),
            (false, true) => (usize::from(!item[0].is_ascii_alphanumeric()), b'0'),
            (false, false) => (0, b' '),
        };
    let missing = width.unwrap_or(0).saturating_sub(item.len());
    item.splice(at..at, std::iter::repeat_n(filler, missing));
    Some(item)
}
