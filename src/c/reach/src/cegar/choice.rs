use std::fmt;

/// What a user has chosen at a refinement. Links hold its text, so that never changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick {
    /// `ask`: every refinement without a choice of its own waits for one.
    Ask,
    /// `prefix 2`, counted from 1.
    Prefix(usize),
    /// `at 3 b == 0`: an interpolant for a position of the path.
    Typed { position: usize, text: String },
}

impl Pick {
    pub fn parse(text: &str) -> Option<Pick> {
        match text.split_once(' ') {
            None => (text == "ask").then_some(Pick::Ask),
            Some(("prefix", number)) => {
                Some(Pick::Prefix(number.parse::<usize>().ok()?.checked_sub(1)?))
            }
            Some(("at", rest)) => {
                let (position, text) = rest.split_once(' ')?;
                Some(Pick::Typed { position: position.parse().ok()?, text: text.into() })
            }
            Some(_) => None,
        }
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Pick::Ask => write!(formatter, "ask"),
            Pick::Prefix(index) => write!(formatter, "prefix {}", index + 1),
            Pick::Typed { position, text } => write!(formatter, "at {position} {text}"),
        }
    }
}
