//! Takes a lesson's or a sheet's Markdown apart into prose, programs, links to steps and terms.

use std::collections::BTreeMap;

use heaplight_api::{Language, Program};
use serde::Serialize;
use ts_rs::TS;

use super::LessonError;
use super::listing::{Listing, Role};
use super::markup::{Markup, Piece, pieces};
use super::steps::StepLink;

#[derive(Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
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
    /// The Markdown without its solutions, hidden clients and wrong variants.
    pub for_students: String,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "LessonBlock")]
pub enum Block {
    Prose(Markup),
    /// A file that the programs after it can import.
    Prelude(Program),
    Listing(Box<Listing>),
}

impl Lesson {
    pub fn read(markdown: &str) -> Result<Lesson, LessonError> {
        let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut pieces = pieces(&markdown).into_iter().peekable();
        let mut opening =
            |tag| match pieces.next_if(|it| matches!(it, Piece::Prose(it) if it.is(tag))) {
                Some(Piece::Prose(prose)) => Some(prose.text()),
                _ => None,
            };
        let title =
            opening("h2").ok_or(LessonError("A sheet starts with `# Its title`.".into()))?;
        let mut lesson =
            Lesson { title, summary: opening("p").unwrap_or_default(), ..Lesson::default() };
        let mut copied = 0;
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Prose(heading) if heading.is("h3") && heading.text() == "Glossary" => {
                    if let Some(Piece::Prose(list)) =
                        pieces.next_if(|it| matches!(it, Piece::Prose(_)))
                    {
                        lesson.add_glossary(&list);
                    }
                }
                Piece::Prose(prose) => lesson.blocks.push(Block::Prose(prose)),
                Piece::Fence { heading, code, range } => {
                    let line = markdown[..range.start].matches('\n').count() + 1;
                    let role = lesson.add_fence(&heading, &code);
                    let role =
                        role.map_err(|error| LessonError(format!("Line {line}: {error}")))?;
                    if matches!(role, Role::Solution | Role::Hidden | Role::Wrong) {
                        lesson.for_students += &markdown[copied..range.start];
                        copied = range.end;
                    }
                }
            }
        }
        lesson.for_students += &markdown[copied..];
        lesson.add_links()?;
        Ok(lesson)
    }

    pub fn listings(&self) -> impl DoubleEndedIterator<Item = &Listing> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Listing(listing) => Some(&**listing),
            _ => None,
        })
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Listing> {
        self.listings().filter(|listing| listing.points.is_some())
    }

    fn add_glossary(&mut self, list: &Markup) {
        for entry in list.content().iter().map(Markup::text) {
            self.glossary
                .extend(entry.split_once(": ").map(|(term, text)| (term.into(), text.into())));
        }
    }

    fn add_fence(&mut self, heading: &str, code: &str) -> Result<Role, LessonError> {
        let (mut listing, role) = Listing::read(heading, code)?;
        let mut program = listing.request.programs.remove(0);
        let name = program.name.clone();
        let refuse = |what: &str| Err(LessonError(format!("`{name}` {what}.")));
        if role != Role::Prelude && Language::of_file(&name).is_none() {
            return refuse("must end in `.vpr`, `.chalice` or `.c`");
        }
        if listing.is_repeated {
            let mut earlier = self.listings().rev().flat_map(|listing| &listing.request.programs);
            let Some(found) = earlier.find(|it| it.name == name) else {
                return refuse("has no text");
            };
            program = found.clone();
        }
        let owner = self.blocks.iter_mut().rev().find_map(|block| match block {
            Block::Listing(it)
                if it.points.is_some() && it.request.programs.iter().any(|it| it.name == name) =>
            {
                Some(it)
            }
            _ => None,
        });
        match (role, owner) {
            (Role::Prelude, _) => self.blocks.push(Block::Prelude(program)),
            (Role::Program, _) => return self.add_program(listing, program).map(|()| role),
            (_, None) => return refuse("is the file of no exercise above"),
            (Role::Solution, Some(exercise)) => exercise.solution.push(program),
            (Role::Hidden, Some(exercise)) => exercise.hidden.push(program.text),
            (Role::Wrong, Some(exercise)) => exercise.wrong.push(program.text),
        }
        Ok(role)
    }

    fn add_program(&mut self, mut listing: Listing, program: Program) -> Result<(), LessonError> {
        if let Some(Block::Listing(last)) = self.blocks.last_mut()
            && program.name.ends_with(".new.c")
        {
            last.is_repeated &= listing.is_repeated;
            last.points = listing.points.or(last.points);
            if listing.request.options != Default::default() {
                last.request.options = listing.request.options;
            }
            last.request.programs.push(program);
            return Ok(());
        }
        if self.listings().any(|other| other.name == listing.name) {
            return Err(LessonError(format!("Two programs are named `{}`.", listing.name)));
        }
        let language = Language::of_file(&program.name);
        for block in &self.blocks {
            if let Block::Prelude(file) = block
                && Language::of_any_file(&file.name) == language
            {
                listing.request.library.push(file.clone());
            }
        }
        listing.request.programs.push(program);
        self.blocks.push(Block::Listing(listing.into()));
        Ok(())
    }

    fn add_links(&mut self) -> Result<(), LessonError> {
        let listings: Vec<_> = self.listings().collect();
        let mut links = BTreeMap::new();
        let mut terms = Vec::new();
        for block in &self.blocks {
            let Block::Prose(prose) = block else { continue };
            for part in prose.descendants() {
                match part {
                    Markup::Term { term, .. } => terms.push(term.clone()),
                    Markup::Link { address, title, .. }
                        if let Some(target) = address.strip_prefix("step:") =>
                    {
                        let nowhere =
                            || LessonError(format!("The link `{address}` leads nowhere."));
                        let link = StepLink::read(target, &listings).ok_or_else(nowhere)?;
                        let link = links.entry(address.clone()).or_insert(link);
                        link.shows.extend(Some(title.clone()).filter(|title| !title.is_empty()));
                    }
                    _ => {}
                }
            }
        }
        (self.links, self.terms) = (links, terms);
        Ok(())
    }
}
