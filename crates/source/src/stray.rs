/// The message for a character that starts no token. One from a slide gets its replacement.
pub fn stray_character(character: char) -> String {
    let (name, replacement) = match character {
        '“' | '”' | '„' => ("a curly quote", "`\"`"),
        '‘' | '’' => ("a curly quote", "`'`"),
        '\u{A0}' | '\u{202F}' => ("a non-breaking space", "a plain space"),
        '\u{200B}'..='\u{200D}' | '\u{2060}' | '\u{AD}' => {
            return format!(
                "An invisible character (U+{:04X}) stands here. Delete it.",
                character as u32
            );
        }
        _ if character.is_whitespace() => ("a special space", "a plain space"),
        '−' | '–' | '—' | '‐' | '‑' => ("a dash", "`-`"),
        '≤' => ("`≤`", "`<=`"),
        '≥' => ("`≥`", "`>=`"),
        '≠' => ("`≠`", "`!=`"),
        '∧' => ("`∧`", "`&&`"),
        '∨' => ("`∨`", "`||`"),
        '¬' => ("`¬`", "`!`"),
        '×' | '∗' | '·' => ("a multiplication sign", "`*`"),
        '÷' => ("`÷`", "`/`"),
        '…' => ("an ellipsis", "`...`"),
        _ if character.is_control() => {
            return format!("The control character U+{:04X} cannot stand here.", character as u32);
        }
        _ => return format!("The character `{character}` cannot stand here."),
    };
    format!("This is {name} (U+{:04X}). Write {replacement} instead.", character as u32)
}
