//! A grammar, read from the notation of `grammars/`.
//!
//! A line `Sort` is followed by its productions: a weight, the tags that it needs in brackets, and
//! its text. The first that fits must be the simplest. A tag is a feature of the language that is
//! switched on for a whole program, or a name that is in scope. A line `features` lists the
//! features, with commas between those that come together. The tag `probe` ends the program with
//! `assert false`.
//!
//! | In a text | Stands for |
//! |---|---|
//! | `$Sort`, `$Sort?`, `$Sort*` | one, at most one, or any number of that sort |
//! | `$Sort+a-b` | the same, with the tag `a` and without `b` |
//! | `$1` | the text of the first hole again |
//! | `«a b|text»` | the text if there are these tags, else nothing |
//! | `⏎` | a new line |

/// One bit for each tag.
pub type Tags = u64;

pub struct Grammar {
    /// The first is the sort of a whole program.
    pub sorts: Vec<Vec<Production>>,
    /// One that is listed several times is switched on more often.
    pub features: Vec<Tags>,
    pub probe: Tags,
}

pub struct Production {
    pub weight: u32,
    pub needs: Tags,
    pub pieces: Vec<Piece>,
    pub holes: Vec<Hole>,
}

pub struct Piece {
    pub needs: Tags,
    pub content: Content,
}

pub enum Content {
    Text(String),
    Hole(usize),
}

#[derive(Clone, Copy)]
pub struct Hole {
    pub sort: usize,
    pub count: Count,
    pub needs: Tags,
    adds: Tags,
    removes: Tags,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    One,
    Optional,
    Any,
}

impl Hole {
    pub fn tags_within(&self, around: Tags) -> Tags {
        (around | self.adds) & !self.removes
    }
}

pub fn has(tags: Tags, needed: Tags) -> bool {
    tags & needed == needed
}

impl Grammar {
    pub fn read(text: &str) -> Grammar {
        let is_sort = |line: &&str| line.starts_with(char::is_uppercase);
        let mut reader = Reader { sorts: text.lines().filter(is_sort).collect(), tags: Vec::new() };
        let probe = reader.tags("probe");
        let mut grammar = Grammar { sorts: Vec::new(), features: Vec::new(), probe };
        for line in text.lines() {
            if is_sort(&line) {
                grammar.sorts.push(Vec::new());
            } else if let Some(names) = line.strip_prefix("features ") {
                grammar.features.extend(names.split(' ').map(|name| reader.tags(name)));
            } else if let (Some(line), Some(sort)) =
                (line.strip_prefix("  "), grammar.sorts.last_mut())
            {
                sort.push(reader.production(line));
            }
        }
        grammar
    }
}

struct Reader<'t> {
    sorts: Vec<&'t str>,
    tags: Vec<&'t str>,
}

impl<'t> Reader<'t> {
    fn tags(&mut self, names: &'t str) -> Tags {
        let mut tags = 0;
        for name in names.split([' ', ',']).filter(|name| !name.is_empty()) {
            if !self.tags.contains(&name) {
                self.tags.push(name);
            }
            tags |= 1 << self.tags.iter().take_while(|known| **known != name).count();
        }
        tags
    }

    fn production(&mut self, line: &'t str) -> Production {
        let (weight, rest) = line.split_once(' ').unwrap_or((line, ""));
        let condition = rest.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let (needs, text) = condition.filter(|(tags, _)| !tags.contains('$')).unwrap_or(("", rest));
        let mut production = Production {
            weight: weight.parse().expect("a production starts with its weight"),
            needs: self.tags(needs),
            pieces: Vec::new(),
            holes: Vec::new(),
        };
        for (index, part) in text.split(['«', '»']).enumerate() {
            let (needs, part) =
                part.split_once('|').filter(|_| index % 2 == 1).unwrap_or(("", part));
            let needs = self.tags(needs);
            self.pieces(part, needs, &mut production);
        }
        production
    }

    fn pieces(&mut self, text: &'t str, needs: Tags, production: &mut Production) {
        for (index, mut part) in text.split('$').enumerate() {
            if let Some(rest) = part.strip_prefix('1').filter(|_| index > 0) {
                production.pieces.push(Piece { needs, content: Content::Hole(0) });
                part = rest;
            } else if index > 0 {
                let content = Content::Hole(production.holes.len());
                production.pieces.push(Piece { needs, content });
                production.holes.push(self.hole(&mut part, needs));
            }
            production
                .pieces
                .push(Piece { needs, content: Content::Text(part.replace('⏎', "\n")) });
        }
    }

    /// Reads a hole off the front of the text.
    fn hole(&mut self, text: &mut &'t str, needs: Tags) -> Hole {
        let name = take_word(text);
        let sort = self.sorts.iter().position(|sort| *sort == name);
        let sort = sort.unwrap_or_else(|| panic!("there is no sort {name}"));
        let mut hole = Hole { sort, count: Count::One, needs, adds: 0, removes: 0 };
        while let Some(sign @ ('+' | '-' | '?' | '*')) = text.chars().next() {
            *text = &text[1..];
            match sign {
                '+' => hole.adds |= self.tags(take_word(text)),
                '-' => hole.removes |= self.tags(take_word(text)),
                '?' => hole.count = Count::Optional,
                _ => hole.count = Count::Any,
            }
        }
        hole
    }
}

fn take_word<'t>(text: &mut &'t str) -> &'t str {
    let end = text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len());
    let (word, rest) = text.split_at(end);
    *text = rest;
    word
}
