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
        '\u{FFFD}' | '\0' => {
            return "This is no text in UTF-8. Save the file in that encoding.".into();
        }
        _ if character.is_control() => {
            return format!("The control character U+{:04X} cannot stand here.", character as u32);
        }
        _ => return format!("The character `{character}` cannot stand here."),
    };
    format!("This is {name} (U+{:04X}). Write {replacement} instead.", character as u32)
}

/// The message for a word that is nearly one of the keywords.
pub fn misspelt_keyword<'a>(word: &str, keywords: impl Iterator<Item = &'a str>) -> Option<String> {
    let likeness =
        |keyword: &str| (strsim::osa_distance(&word.to_lowercase(), keyword), keyword.len());
    let nearest = keywords.filter(|it| it.len() > 4).min_by_key(|it| likeness(it))?;
    let (distance, length) = likeness(nearest);
    (nearest != word && distance <= length / 4)
        .then(|| format!("`{word}` cannot stand here. Did you mean `{nearest}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_miss_gets_a_suggestion() {
        let hint = |word| misspelt_keyword(word, ["requires", "ensures", "if"].into_iter());
        assert!(hint("reqiures").unwrap().ends_with("Did you mean `requires`?"));
        assert!(hint("Ensures").unwrap().contains("`ensures`"));
        assert_eq!(["requires", "request", "in"].map(hint), [None, None, None]);
    }
}
