//! Takes a lesson's Markdown apart into prose, programs, links to steps and terms.

use std::collections::BTreeMap;

use heaplight_source::Span;
use heaplight_trace::Verdict;
use serde::Serialize;
use ts_rs::TS;

use crate::timeline::Mark;
use crate::{Program, Request};

const FENCE: &str = "```";
const ERROR_MARK: &str = " // error: ";

#[derive(Debug, Default, Serialize, TS)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    pub blocks: Vec<Block>,
    /// By their address in the Markdown.
    pub links: BTreeMap<String, StepLink>,
    /// The terms that this lesson defines for all lessons.
    pub glossary: BTreeMap<String, String>,
    /// The terms that it uses.
    pub terms: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "LessonBlock")]
pub enum Block {
    /// Markdown, in which a term is a link to `term:NAME`.
    Prose(String),
    Listing(Box<Listing>),
}

/// A program, and what the lesson states about it.
#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "LessonListing")]
pub struct Listing {
    pub name: String,
    pub request: Request,
    pub tab: Option<String>,
    pub expected: Option<Verdict>,
    /// Whether its text stands earlier in the lesson.
    pub is_repeated: bool,
    pub is_exercise: bool,
    pub solution: Vec<Program>,
    /// The id and line of each error.
    #[serde(skip)]
    pub errors: Vec<(String, u32)>,
    #[serde(skip)]
    pub counts: Vec<Count>,
}

/// One of a run's statistics, and how it compares with a number.
#[derive(Debug)]
pub struct Count {
    pub name: String,
    pub order: std::cmp::Ordering,
    pub number: u64,
}

#[derive(Debug, Serialize, TS)]
pub struct StepLink {
    pub listing: String,
    pub mark: Option<Mark>,
    pub tab: Option<String>,
    /// What the step's view is stated to contain.
    #[serde(skip)]
    pub shows: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LessonError(String);

fn refuse<T>(message: String) -> Result<T, LessonError> {
    Err(LessonError(message))
}

impl Lesson {
    pub fn read(markdown: &str) -> Result<Lesson, LessonError> {
        let mut lines = markdown.trim_start_matches('\u{feff}').lines();
        let Some(title) = lines.next().and_then(|line| line.strip_prefix("# ")) else {
            return refuse("A lesson starts with `# Its title`.".into());
        };
        let summary = lines.by_ref().skip_while(|line| line.is_empty());
        let summary: Vec<_> = summary.take_while(|line| !line.is_empty()).collect();
        let mut lesson =
            Lesson { title: title.into(), summary: summary.join(" "), ..Lesson::default() };
        let mut prose = String::new();
        while let Some(line) = lines.next() {
            if line == "## Glossary" {
                let entries = lines.by_ref().filter_map(|line| line.strip_prefix("- "));
                let entries = entries.filter_map(|entry| entry.split_once(": "));
                lesson.glossary.extend(entries.map(|(term, text)| (term.into(), text.into())));
            } else if line.starts_with(FENCE) && line.contains(" file=") {
                lesson.add_prose(&std::mem::take(&mut prose));
                let code: Vec<_> = lines.by_ref().take_while(|&line| line != FENCE).collect();
                lesson.add_fence(line, &code)?;
            } else {
                prose.extend([line, "\n"]);
            }
        }
        lesson.add_prose(&prose);
        for link in markdown.split("](step:").skip(1) {
            lesson.add_link(link)?;
        }
        Ok(lesson)
    }

    pub fn listings(&self) -> impl DoubleEndedIterator<Item = &Listing> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Listing(listing) => Some(&**listing),
            Block::Prose(_) => None,
        })
    }

    fn add_prose(&mut self, mut rest: &str) {
        let mut prose = String::new();
        while let Some((before, after)) = rest.split_once("[[")
            && let Some((inside, after)) = after.split_once("]]")
        {
            let (term, shown) = inside.split_once('|').unwrap_or((inside, inside));
            let term = term.replace('\n', " ");
            prose += &format!("{before}[{shown}](<term:{term}>)");
            self.terms.push(term);
            rest = after;
        }
        if !(prose.is_empty() && rest.trim().is_empty()) {
            self.blocks.push(Block::Prose(prose + rest));
        }
    }

    fn add_fence(&mut self, heading: &str, code: &[&str]) -> Result<(), LessonError> {
        let (mut listing, mut file, mut is_solution) = (Listing::default(), "", false);
        for word in heading.split_whitespace().skip(1) {
            let (key, value) = word.split_at(word.find(['=', '<', '>']).unwrap_or(word.len()));
            let (sign, value) = value.split_at(value.len().min(1));
            let wrong = |error: &dyn std::fmt::Display| LessonError(format!("`{word}`: {error}"));
            match key {
                "file" => file = value,
                "name" => listing.name = value.into(),
                "tab" => listing.tab = Some(value.into()),
                "exercise" => listing.is_exercise = true,
                "solution" => is_solution = true,
                "expect" => {
                    let verdict = serde_json::from_str(&format!("\"{value}\""));
                    listing.expected = verdict.map_err(|error| wrong(&error))?;
                }
                "options" => {
                    listing.request.options =
                        serde_json::from_str(value).map_err(|error| wrong(&error))?;
                }
                _ => listing.counts.push(Count {
                    name: key.into(),
                    order: sign.cmp("="),
                    number: value.parse().map_err(|error| wrong(&error))?,
                }),
            }
        }
        listing.is_repeated = code.is_empty();
        let program = self.program(file, code, &mut listing.errors)?;
        match self.blocks.last_mut() {
            Some(Block::Listing(last)) if is_solution => last.solution.push(program),
            Some(Block::Listing(last)) if file.ends_with(".new.c") => {
                last.is_repeated &= listing.is_repeated;
                last.request.programs.push(program);
            }
            _ if listing.expected.is_none() => return refuse(format!("`{file}` lacks `expect=`.")),
            _ => {
                if listing.name.is_empty() {
                    listing.name = file.into();
                }
                if self.listings().any(|other| other.name == listing.name) {
                    return refuse(format!("Two programs are named `{}`.", listing.name));
                }
                listing.request.programs.push(program);
                self.blocks.push(Block::Listing(listing.into()));
            }
        }
        Ok(())
    }

    /// With no code, it is the latest program of that name.
    fn program(
        &self,
        file: &str,
        code: &[&str],
        errors: &mut Vec<(String, u32)>,
    ) -> Result<Program, LessonError> {
        if code.is_empty() {
            let mut earlier = self.listings().rev().flat_map(|listing| &listing.request.programs);
            let found = earlier.find(|program| program.name == file).cloned();
            return found.ok_or_else(|| LessonError(format!("`{file}` has no text.")));
        }
        let mut text = String::new();
        for (number, line) in (1..).zip(code) {
            let (line, ids) = line.split_once(ERROR_MARK).unwrap_or((line, ""));
            errors.extend(ids.split_whitespace().map(|id| (id.into(), number)));
            text.extend([line.trim_end(), "\n"]);
        }
        Ok(Program { name: file.into(), text })
    }

    /// `rest` is what follows `step:`.
    fn add_link(&mut self, rest: &str) -> Result<(), LessonError> {
        let (address, rest) = rest.split_at(rest.find([' ', '\n', ')']).unwrap_or(0));
        let title = rest.trim_start().strip_prefix('"').and_then(|title| title.split('"').next());
        let (name, query) = address.split_once('?').unwrap_or((address, ""));
        let wrong = || LessonError(format!("The link `step:{address}` leads nowhere."));
        let listing = self.listings().find(|listing| listing.name == name).ok_or_else(wrong)?;
        let mut link = StepLink { listing: name.into(), mark: None, tab: None, shows: Vec::new() };
        for (key, value) in query.split('&').filter_map(|part| part.split_once('=')) {
            let index = value.parse::<u32>().ok().and_then(|number| number.checked_sub(1));
            match key {
                "tab" => link.tab = Some(value.into()),
                "kind" => link.mark.get_or_insert_default().kind = Some(value.into()),
                "n" => link.mark.get_or_insert_default().occurrence = index.ok_or_else(wrong)?,
                "line" => {
                    let text = &listing.request.programs[0].text;
                    let span = index.and_then(|index| line_span(text, index)).ok_or_else(wrong)?;
                    link.mark.get_or_insert_default().span = Some(span);
                }
                _ => return Err(wrong()),
            }
        }
        let link = self.links.entry(format!("step:{address}")).or_insert(link);
        link.shows.extend(title.map(|title| title.replace('\n', " ")));
        Ok(())
    }
}

fn line_span(text: &str, index: u32) -> Option<Span> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(index as usize).map(str::len).sum();
    Some((start..start + lines.next()?.len() - 1).into())
}
