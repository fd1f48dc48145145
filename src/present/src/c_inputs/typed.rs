//! A text for the standard input from which a run reads just what it chose.

use heaplight_c::{InputSource, Notation, Program, Read};
use heaplight_c_semantics::machine::Choice;

use super::{float_text, quoted};

#[derive(Default)]
pub struct Typed {
    pub bytes: Vec<u8>,
    /// The run needs the input to end there.
    ends: bool,
    /// The text ends with a number in this notation, or with an attempt at one.
    open_number: Option<Notation>,
}

impl Typed {
    /// None if the run reads nothing.
    pub fn of(program: &Program, choices: &[Choice]) -> Option<Typed> {
        let read = |choice: &Choice| match choice.source(program) {
            InputSource::Stdin(read) => Some((*read, *choice)),
            _ => None,
        };
        let reads: Vec<_> = choices.iter().filter_map(read).collect();
        let is_failure = |(read, choice): &(Read, Choice)| {
            matches!(read, Read::HasNumber(_) | Read::HasEnded) && choice.value == 0
        };
        let last_success = reads.iter().rposition(|read| !is_failure(read));
        let mut typed = Typed::default();
        let mut wanted = Notation::Signed;
        for (index, &(read, choice)) in reads.iter().enumerate() {
            match read {
                Read::Byte => typed.add_byte(choice.scalar.number(choice.value)),
                Read::HasNumber(notation) => wanted = notation,
                Read::HasEnded if choice.value != 0 => typed.end_line(true),
                // `scanf` takes a lone sign and goes no further. Before a `?` it stays for ever.
                Read::HasEnded if Some(index) < last_success => typed.add_number("+", wanted),
                Read::HasEnded => {
                    typed.add_number("?", wanted);
                    break;
                }
                Read::Number { notation, .. } => {
                    typed.add_number(&spelled(choice, notation), notation)
                }
            }
        }
        if !typed.ends {
            typed.end_line(false);
        }
        (!reads.is_empty()).then_some(typed)
    }

    fn add_number(&mut self, text: &str, notation: Notation) {
        if self.open_number.replace(notation).is_some() {
            self.bytes.push(b' ');
        }
        self.bytes.extend(text.bytes());
    }

    /// A run reads a byte that would prolong a number only after it has skipped white space.
    fn add_byte(&mut self, number: i128) {
        let Ok(byte) = u8::try_from(number) else {
            self.ends = true;
            return;
        };
        let prolongs = match self.open_number.take() {
            None => false,
            Some(Notation::Signed | Notation::Unsigned) => byte.is_ascii_digit(),
            Some(_) => byte.is_ascii_alphanumeric() || b".(".contains(&byte),
        };
        if prolongs {
            self.bytes.push(b' ');
        }
        self.bytes.push(byte);
    }

    /// A terminal hands over whole lines, and what a run has not read yet cannot change it.
    fn end_line(&mut self, ends: bool) {
        if self.bytes.last().is_some_and(|&last| last != b'\n') {
            self.bytes.push(b'\n');
        }
        self.open_number = None;
        self.ends = ends;
    }

    pub fn instruction(&self) -> String {
        const LONGEST: usize = 400;
        let is_plain = |line: &&[u8]| {
            !line.is_empty()
                && line.trim_ascii() == *line
                && line.iter().all(|byte| (b' '..=b'~').contains(byte) && *byte != b'`')
        };
        let end = if self.ends { ", then end the input with Ctrl-D" } else { "" };
        match self.bytes.strip_suffix(b"\n").filter(is_plain) {
            _ if self.bytes.is_empty() => "Type nothing, and end the input with Ctrl-D.".into(),
            _ if self.bytes.len() > LONGEST => {
                format!("The harness has its input, of {} bytes.", self.bytes.len())
            }
            Some(line) => format!("Type `{}` and press Enter{end}.", String::from_utf8_lossy(line)),
            None => format!("Give it the input `{}`{end}.", quoted(&self.bytes, '"')),
        }
    }
}

fn spelled(Choice { scalar, value, .. }: Choice, notation: Notation) -> String {
    match notation {
        Notation::Float => float_text(value, scalar.bits),
        Notation::Octal => format!("{value:o}"),
        Notation::Hexadecimal => format!("{value:x}"),
        _ => scalar.number(value).to_string(),
    }
}
