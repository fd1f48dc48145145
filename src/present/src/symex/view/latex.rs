//! A proof outline in LaTeX that needs no package.

use super::OutlineLine;

const SYMBOLS: [(char, &str); 26] = [
    ('↦', "\\mapsto"),
    ('∗', "\\ast"),
    ('⊛', "\\bigotimes"),
    ('∧', "\\land"),
    ('∨', "\\lor"),
    ('¬', "\\lnot"),
    ('⇒', "\\Rightarrow"),
    ('⇔', "\\Leftrightarrow"),
    ('≤', "\\le"),
    ('≥', "\\ge"),
    ('≠', "\\ne"),
    ('∀', "\\forall"),
    ('∃', "\\exists"),
    ('∈', "\\in"),
    ('∉', "\\notin"),
    ('∪', "\\cup"),
    ('∩', "\\cap"),
    ('⊆', "\\subseteq"),
    ('∖', "\\setminus"),
    ('∅', "\\emptyset"),
    ('⟨', "\\langle"),
    ('⟩', "\\rangle"),
    ('·', "\\cdot"),
    ('−', "-"),
    ('′', "'"),
    ('…', "\\ldots"),
];

pub(super) fn outline(lines: &[OutlineLine]) -> String {
    let mut text = String::from("\\begin{flushleft}\\ttfamily\n");
    for (index, line) in lines.iter().enumerate() {
        let content = match line.step {
            None => escaped(&line.text),
            Some(_) => {
                let or = if lines[index - 1].step.is_some() { "$\\lor$ " } else { "" };
                format!("{{\\rmfamily\\itshape {or}$\\{{$ {} $\\}}$}}", escaped(&line.text))
            }
        };
        text += &format!("\\hspace*{{{}em}}{content}\\par\n", f64::from(line.indentation) / 2.0);
    }
    text + "\\end{flushleft}\n"
}

/// No character of the user's can act as a command.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '{' | '}' | '$' | '&' | '#' | '_' | '%' => format!("\\{character}"),
        '<' | '>' | '|' => format!("\\({character}\\)"),
        '-' => "-{}".into(),
        '₀'..='₉' => format!("\\({{}}_{}\\)", character as u32 - '₀' as u32),
        _ => match SYMBOLS.iter().find(|symbol| symbol.0 == character) {
            Some((_, command)) => format!("\\({command}\\)"),
            None if character.is_ascii() || character.is_alphabetic() => character.into(),
            None => "?".into(),
        },
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_are_disarmed_and_symbols_translated() {
        assert_eq!(super::escaped("\\end{a_b}%"), "\\textbackslash{}end\\{a\\_b\\}\\%");
        assert_eq!(super::escaped("x₁ ↦ 3"), "x\\({}_1\\) \\(\\mapsto\\) 3");
    }
}
