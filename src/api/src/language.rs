use heaplight_source::{Highlight, limits};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
