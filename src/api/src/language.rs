use heaplight_outline::Outline;
use heaplight_source::{Highlight, Sources, limits};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Language {
    Viper,
    Chalice,
    C,
}

impl Language {
    pub fn of_file(name: &str) -> Option<Language> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "vpr" | "sil" => Some(Language::Viper),
            "chalice" => Some(Language::Chalice),
            "c" | "i" => Some(Language::C),
            _ => None,
        }
    }

    /// Also knows C's headers, which can be included but not checked.
    pub fn of_any_file(name: &str) -> Option<Language> {
        Language::of_file(name).or(name.ends_with(".h").then_some(Language::C))
    }

    /// The outline of the first of the sources.
    pub fn outline(self, sources: &Sources) -> Outline<'_> {
        let text = &sources.files()[0].text;
        match self {
            _ if text.len() > limits::SOURCE_BYTES => heaplight_viper::scan(""),
            Language::Viper => heaplight_viper::outline(text),
            Language::Chalice => heaplight_chalice::outline(text),
            Language::C => heaplight_c::outline(sources),
        }
    }

    pub fn read_outline<Found>(
        self,
        program: &Program,
        library: &[Program],
        read: impl FnOnce(&Outline) -> Found,
    ) -> Found {
        read(&self.outline(&program.among(library)))
    }

    /// The files of its project that a text imports or includes, as it names them.
    pub fn imports(self, text: &str) -> Vec<String> {
        match self {
            Language::Viper => heaplight_viper::scan(text).imports,
            Language::Chalice => Vec::new(),
            Language::C => heaplight_c::scan(text).imports,
        }
    }

    /// The coloured tokens of a text, in source order.
    pub fn highlight(self, text: &str) -> Vec<Highlight> {
        if text.len() > limits::SOURCE_BYTES {
            return Vec::new();
        }
        match self {
            Language::Viper => heaplight_viper::highlight(text),
            Language::Chalice => heaplight_chalice::highlight(text),
            Language::C => heaplight_c::highlight(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_extension_decides_in_either_case() {
        assert_eq!(Language::of_file("a.c.VPR"), Some(Language::Viper));
        assert_eq!(Language::of_file("task.i"), Some(Language::C));
        assert_eq!(Language::of_file("notes.txt"), None);
        assert_eq!(Language::of_file("c"), None);
    }
}
