use heaplight_source::{Diagnostic, Refusal, Sources, Span, limits};
use heaplight_trace::StepName;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::options::PermissionEngine;
use crate::{Language, Options};

/// Everything that a run depends on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Request {
    /// One program to verify, or an old and a new one to compare.
    pub programs: Vec<Program>,
    /// The project's other files, which the programs can import or include. Each name is a path.
    #[serde(default)]
    pub library: Vec<Program>,
    #[serde(default)]
    pub options: Options,
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// Asks for no verdict, but for failing runs of the members at these places.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub diagnose: Option<Vec<Span>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Program {
    /// Its extension gives the language.
    pub name: String,
    pub text: String,
}

/// A decision that the user took in the engine's place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Choice {
    pub at: StepName,
    /// Only the engine knows what it means.
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EngineKind {
    Symex,
    Vcg,
    /// Both of these, measured.
    Compare,
    /// The search for failing runs, with the interpreter.
    Diagnose,
    Cegar,
    Equiv,
    /// It takes over from `Cegar` where the program turns out to start threads.
    Schedules,
}

impl Program {
    /// This program as the first of the sources, followed by the files that it can import.
    pub fn among(&self, library: &[Program]) -> Sources {
        let mut sources = Sources::single(&self.name, &self.text);
        for file in library.iter().filter(|file| file.name != self.name) {
            sources.add(&file.name, &file.text);
        }
        sources
    }
}

impl Request {
    pub fn single(name: &str, text: &str) -> Request {
        let programs = vec![Program { name: name.into(), text: text.into() }];
        Request { programs, ..Request::default() }
    }

    pub fn language(&self) -> Option<Language> {
        Language::of_file(&self.programs.first()?.name)
    }

    /// The engine that answers the request, unless no engine reads its files.
    pub fn engine(&self) -> Option<EngineKind> {
        let languages: Vec<_> =
            self.programs.iter().map(|program| Language::of_file(&program.name)).collect();
        match (&languages[..], self.options.engine) {
            ([Some(Language::C)], _) => Some(EngineKind::Cegar),
            ([Some(Language::C), Some(Language::C)], _) => Some(EngineKind::Equiv),
            ([Some(_)], _) if self.diagnose.is_some() => Some(EngineKind::Diagnose),
            ([Some(_)], _) if self.options.compare => Some(EngineKind::Compare),
            ([Some(_)], PermissionEngine::Symex) => Some(EngineKind::Symex),
            ([Some(_)], PermissionEngine::Vcg) => Some(EngineKind::Vcg),
            _ => None,
        }
    }

    /// Whether the small module that the page starts with cannot run it.
    pub fn needs_all_engines(&self) -> bool {
        let is_viper = self.language() == Some(Language::Viper);
        self.engine().is_some_and(|engine| engine != EngineKind::Symex || !is_viper)
    }

    /// The programs, then the library.
    pub fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        for program in self.programs.iter().chain(&self.library) {
            sources.add(&program.name, &program.text);
        }
        if self.programs.is_empty() {
            sources.add("", "");
        }
        sources
    }

    /// The checks that come before any front end.
    pub(crate) fn admit(&self) -> Result<EngineKind, Refusal> {
        let refuse = |id, message: String| {
            Refusal::Invalid(vec![Diagnostic::error(id, Span::default(), message)])
        };
        let too_long = |program: &&Program| program.text.len() > limits::SOURCE_BYTES;
        if let Some(Program { name, .. }) = self.programs.iter().chain(&self.library).find(too_long)
        {
            let limit = limits::SOURCE_BYTES >> 20;
            return Err(refuse(
                "limit.size",
                format!("`{name}` is over the limit of {limit} MiB."),
            ));
        }
        self.engine().ok_or_else(|| {
            let message = match self.programs.len() {
                1 => "The file's name must end in `.vpr`, `.sil`, `.chalice`, `.c` or `.i`.",
                _ => "Only two C files, named `.c` or `.i`, can be compared.",
            };
            refuse("file.language", message.into())
        })
    }
}
