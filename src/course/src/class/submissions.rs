//! Works out whose answer to which exercise each file is. A file is either taken or reported.

use heaplight_api::link::Link;
use heaplight_api::{Language, Program, Request};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::sheet::{Piece, pieces};

/// What stands between a student's name and that of a file.
const SEPARATORS: [char; 5] = ['/', '_', '-', '.', ' '];

const HAND_IN_TITLE: &str = "Answers of ";

#[derive(Debug, Default, Serialize, Deserialize, TS)]
pub struct Collection {
    pub submissions: Vec<Submission>,
    pub ungraded: Vec<Ungraded>,
}

/// One student's answer to one exercise.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Submission {
    pub student: String,
    /// Its position among the exercises.
    pub exercise: usize,
    pub path: String,
    pub programs: Vec<Program>,
    /// Which of the programs the student has handed in. The others are the task's.
    #[serde(skip)]
    filled: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Ungraded {
    pub path: String,
    pub reason: String,
}

/// All of a student's answers as one Markdown file.
pub fn hand_in(student: &str, answers: &[Program]) -> String {
    let name = student.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut markdown = format!("# {HAND_IN_TITLE}{name}\n");
    for Program { name, text } in answers {
        let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        markdown += &format!("\n{fence} file={name}\n{}\n{fence}\n", text.trim_end_matches('\n'));
    }
    markdown
}

/// Each file's name is its path. `tasks` are the blank exercises.
pub fn collect(tasks: &[Request], files: &[Program]) -> Collection {
    let mut collector = Collector { tasks, collection: Collection::default() };
    for file in files {
        if let Err(reason) = collector.take(file) {
            collector.report(&file.name, reason);
        }
    }
    collector.collection
}

struct Collector<'a> {
    tasks: &'a [Request],
    collection: Collection,
}

impl Collector<'_> {
    fn report(&mut self, path: &str, reason: String) {
        self.collection.ungraded.push(Ungraded { path: path.into(), reason });
    }

    fn take(&mut self, Program { name: path, text }: &Program) -> Result<(), String> {
        let plain = without_suffix(path, ".txt").unwrap_or(path);
        if Language::of_any_file(plain).is_some() {
            let (student, place) = self.recognise(plain, text)?;
            return self.add(student, path, place, text);
        }
        if text.trim_start().starts_with(&format!("# {HAND_IN_TITLE}")) {
            return self.take_hand_in(path, text);
        }
        let fragments = fragments(text);
        if fragments.is_empty() {
            return Err("It is neither a program nor a hand-in, and has no link.".into());
        }
        for fragment in fragments {
            let link = Link::decode(fragment).map_err(|error| error.to_string())?;
            match link.view.get("answers") {
                Some(answers) => self.take_hand_in(path, answers)?,
                None => self.take_named(stem(plain), path, &link.request.programs),
            }
        }
        Ok(())
    }

    /// Names can be alike or made up, so the file's place stays part of the student's.
    fn take_hand_in(&mut self, path: &str, markdown: &str) -> Result<(), String> {
        let title = markdown.trim_start().lines().next().unwrap_or_default();
        let name = title.split_once(HAND_IN_TITLE).map_or("", |(_, name)| name.trim());
        let student = match name {
            "" => stem(path).to_owned(),
            _ if stem(path) == name => name.to_owned(),
            _ => format!("{name} ({})", stem(path)),
        };
        let programs = pieces(markdown).into_iter().filter_map(|piece| match piece {
            Piece::Fence { heading, code, .. } => {
                Some(Program { name: heading.split_once("file=")?.1.trim().into(), text: code })
            }
            Piece::Prose(_) => None,
        });
        let programs: Vec<_> = programs.collect();
        if programs.is_empty() {
            return Err("The hand-in has no answer.".into());
        }
        self.take_named(&student, path, &programs);
        Ok(())
    }

    fn take_named(&mut self, student: &str, path: &str, programs: &[Program]) {
        for Program { name, text } in programs {
            let place = self.recognise(name, text);
            if let Err(reason) =
                place.and_then(|(_, place)| self.add(student.into(), path, place, text))
            {
                self.report(path, format!("`{name}`: {reason}"));
            }
        }
    }

    /// The student, and the exercise with the number of its program. A path that ends in the name of
    /// a task's file answers that task; any other file answers the only task that it could.
    fn recognise(&self, path: &str, text: &str) -> Result<(String, (usize, usize)), String> {
        let language = Language::of_file(path);
        let mut places = Vec::new();
        for (exercise, task) in self.tasks.iter().enumerate() {
            if task.library.iter().any(|it| without_suffix(path, &it.name).is_some()) {
                return Err("It is a prelude, for which the task's own text is used.".into());
            }
            if task.language() == language {
                places.extend(
                    task.programs.iter().enumerate().map(|(file, it)| ((exercise, file), it)),
                );
            }
        }
        let named = places.iter().filter_map(|(place, given)| {
            let before = without_suffix(without_copy_number(stem(path)), stem(&given.name))?;
            let is_whole_word = !before.ends_with(char::is_alphanumeric);
            is_whole_word.then_some((before.trim_end_matches(SEPARATORS), *place))
        });
        if let Some((student, place)) = named.min_by_key(|(before, _)| before.len()) {
            return Ok((if student.is_empty() { stem(path) } else { student }.into(), place));
        }
        match places[..] {
            [] => Err("No exercise is in its language.".into()),
            [(place, _)] => Ok((stem(path).into(), place)),
            // Of a pair, the student's is the new program, unless this is plainly the old one.
            [(old, given), (new, _)] if old.0 == new.0 => {
                let is_old = given.text.trim() == text.trim() || stem(path).ends_with("old");
                let student = stem(path).trim_end_matches(if is_old { "old" } else { "new" });
                Ok((student.trim_end_matches(SEPARATORS).into(), if is_old { old } else { new }))
            }
            _ => Err("Its name does not end in that of an exercise's file.".into()),
        }
    }

    fn add(
        &mut self,
        student: String,
        path: &str,
        (exercise, file): (usize, usize),
        text: &str,
    ) -> Result<(), String> {
        let submissions = &mut self.collection.submissions;
        let known =
            submissions.iter().position(|it| it.exercise == exercise && it.student == student);
        let index = known.unwrap_or_else(|| {
            let programs = self.tasks[exercise].programs.clone();
            submissions.push(Submission {
                student,
                exercise,
                path: path.into(),
                programs,
                filled: Vec::new(),
            });
            submissions.len() - 1
        });
        let submission = &mut submissions[index];
        if submission.filled.contains(&file) {
            return Err(format!(
                "`{}` is graded as this student's answer already.",
                submission.path
            ));
        }
        submission.filled.push(file);
        submission.programs[file].text = text.into();
        Ok(())
    }
}

/// The fragments of the links in a text, each once.
fn fragments(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for after in text.split('#').skip(1) {
        let end = after.find(|it: char| !(it.is_ascii_alphanumeric() || "._-".contains(it)));
        let fragment = &after[..end.unwrap_or(after.len())];
        let version = fragment.split_once('.').and_then(|(version, _)| version.strip_prefix('v'));
        if version.is_some_and(|it| it.parse::<u32>().is_ok()) && !found.contains(&fragment) {
            found.push(fragment);
        }
    }
    found
}

/// Capital and small letters count as the same.
fn without_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (before, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(before)
}

/// A browser saves a second `max.vpr` as `max (1).vpr`.
fn without_copy_number(stem: &str) -> &str {
    let parts = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    parts.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(stem, |it| it.0.trim_end())
}

/// A path without its ending.
fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(path, |(stem, _)| stem)
}
