//! A program in a lesson, and the words after its opening fence.

use heaplight_api::{Program, Request};
use heaplight_trace::Verdict;
use serde::Serialize;
use ts_rs::TS;

use super::LessonError;
use crate::task::Exercise;

const ERROR_MARK: &str = " // error: ";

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
    /// Only an exercise has points.
    pub points: Option<f64>,
    pub solution: Vec<Program>,
    pub hidden: Vec<String>,
    pub wrong: Vec<String>,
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

/// What a fenced block is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Program,
    Prelude,
    Solution,
    Hidden,
    Wrong,
}

impl Listing {
    pub(super) fn read(heading: &str, code: &str) -> Result<(Listing, Role), LessonError> {
        let mut listing = Listing::default();
        let mut role = Role::Program;
        let mut file = "";
        let words = heading.split_whitespace().enumerate();
        // The first word may name the language, for other readers of Markdown.
        for (_, word) in words.filter(|(index, word)| *index > 0 || word.contains('=')) {
            let (key, value) = word.split_at(word.find(['=', '<', '>']).unwrap_or(word.len()));
            let (sign, value) = value.split_at(value.len().min(1));
            let wrong = |error: &dyn std::fmt::Display| LessonError(format!("`{word}`: {error}."));
            match key {
                "file" => file = value,
                "name" => listing.name = value.into(),
                "tab" => listing.tab = Some(value.into()),
                "exercise" => _ = listing.points.get_or_insert(1.0),
                "points" => {
                    let points = value.parse().ok().filter(|it: &f64| (0.0..1e6).contains(it));
                    listing.points =
                        Some(points.ok_or_else(|| wrong(&"this is no number of points"))?);
                }
                "prelude" => role = Role::Prelude,
                "solution" => role = Role::Solution,
                "hidden" => role = Role::Hidden,
                "wrong" => role = Role::Wrong,
                "expect" => {
                    listing.expected =
                        serde_json::from_value(value.into()).map_err(|it| wrong(&it))?
                }
                "options" => {
                    listing.request.options =
                        serde_json::from_str(value).map_err(|it| wrong(&it))?
                }
                "queries" | "z3_queries" | "refinements" | "states" | "paths" => {
                    listing.counts.push(Count {
                        name: key.into(),
                        order: sign.cmp("="),
                        number: value.parse().map_err(|error| wrong(&error))?,
                    })
                }
                _ => return Err(wrong(&"this word means nothing after a fence")),
            }
        }
        let mut text = String::new();
        for (number, line) in (1..).zip(code.lines()) {
            let (line, ids) = line.split_once(ERROR_MARK).unwrap_or((line, ""));
            listing.errors.extend(ids.split_whitespace().map(|id| (id.into(), number)));
            text.extend([line.trim_end(), "\n"]);
        }
        if listing.name.is_empty() {
            listing.name = file.into();
        }
        listing.is_repeated = text.is_empty();
        listing.request.programs.push(Program { name: file.into(), text });
        Ok((listing, role))
    }

    pub fn exercise(&self) -> Exercise {
        Exercise {
            request: self.request.clone(),
            hidden: self.hidden.clone(),
            wrong: self.wrong.clone(),
        }
    }
}
