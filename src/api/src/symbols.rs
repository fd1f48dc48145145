//! What the editor knows of a program's names: for hover, completion, definitions and renaming.

use heaplight_outline::{Meaning, Names, Outline};
use heaplight_source::{File, Span};
use serde::Serialize;
use ts_rs::TS;

use crate::Request;

/// A declared name. Its spans count through all of a request's files.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "DeclaredName")]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    pub span: Span,
    /// None if it is visible in all files.
    pub scope: Option<Span>,
    /// Its type, or its signature and contract, as they are written.
    pub description: String,
    /// With the declaration itself.
    pub uses: Vec<Span>,
    /// Whether some use could also mean another declaration, as only types would tell.
    pub is_ambiguous: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SymbolKind {
    Variable,
    Field,
    Function,
    Type,
}

impl Request {
    /// The names that one of the files can use. None if that file has a syntax error.
    pub fn symbols(&self, file: usize) -> Option<Vec<Symbol>> {
        let language = self.language()?;
        let sources = self.sources();
        // The two programs of a comparison do not see each other.
        let is_seen = |index: usize| {
            index == file || index >= self.programs.len() || self.programs.len() == 1
        };
        let programs = self.programs.iter().chain(&self.library);
        let own: Vec<_> = programs.map(|program| program.among(&self.library)).collect();
        let seen = (0..own.len()).filter(|&index| is_seen(index));
        let outlines: Vec<_> = seen.map(|index| (index, language.outline(&own[index]))).collect();
        outlines.iter().find(|(index, _)| *index == file).filter(|(_, it)| it.is_parsed)?;
        let mut symbols = Vec::new();
        for (index, outline) in &outlines {
            symbols.extend(declared(outline, &sources.files()[*index]));
        }
        for (index, outline) in &outlines {
            add_uses(outline, &sources.files()[*index], &mut symbols);
        }
        symbols.retain(|symbol| !symbol.uses.is_empty());
        Some(symbols)
    }
}

fn moved(span: Span, file: &File) -> Span {
    Span { start: file.base + span.start, end: file.base + span.end }
}

fn declared<'a>(outline: &'a Outline, file: &'a File) -> impl Iterator<Item = Symbol> {
    outline.declarations.iter().map(|declaration| Symbol {
        name: outline.text(declaration.name).into(),
        kind: match declaration.meaning {
            Meaning::Variable | Meaning::Parameter | Meaning::Label => SymbolKind::Variable,
            Meaning::Field => SymbolKind::Field,
            Meaning::Type => SymbolKind::Type,
            _ => SymbolKind::Function,
        },
        span: moved(declaration.name, file),
        scope: Some(declaration.scope)
            .filter(|it| {
                (it.end as usize) < file.text.len()
                    || it.start > 0 && declaration.meaning != Meaning::Macro
            })
            .map(|it| moved(it, file)),
        description: outline.text(declaration.whole).trim().into(),
        uses: Vec::new(),
        is_ambiguous: false,
    })
}

/// Global declarations of one name, such as a prototype and its definition, share the first's uses.
fn add_uses(outline: &Outline, file: &File, symbols: &mut [Symbol]) {
    let names = Names::of(outline);
    let mut by_name = std::collections::BTreeMap::<String, Vec<usize>>::new();
    for (index, symbol) in symbols.iter().enumerate() {
        by_name.entry(symbol.name.clone()).or_default().push(index);
    }
    for (position, token) in outline.tokens.iter().enumerate() {
        let Some(namesakes) = by_name.get(token.text) else { continue };
        let candidates = names.candidates(position);
        let is_selected = position > 0 && matches!(outline.tokens[position - 1].text, "." | "->");
        let own = candidates.first().map(|declaration| moved(declaration.name, file));
        let local = namesakes
            .iter()
            .find(|&&it| Some(symbols[it].span) == own && symbols[it].scope.is_some());
        let global = namesakes.iter().find(|&&it| {
            symbols[it].scope.is_none() || is_selected && symbols[it].kind == SymbolKind::Field
        });
        let Some(&meant) = local.or(global) else { continue };
        symbols[meant].uses.push(moved(token.span, file));
        if is_selected && candidates.len() > 1 {
            for &namesake in namesakes {
                symbols[namesake].is_ambiguous |= symbols[namesake].kind != SymbolKind::Variable;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Program, Request};

    fn uses(request: &Request, name: &str) -> Vec<(String, usize)> {
        let symbols = request.symbols(0).unwrap().into_iter().filter(|it| it.name == name);
        symbols.map(|symbol| (symbol.description, symbol.uses.len())).collect()
    }

    #[test]
    fn a_name_means_its_innermost_declaration() {
        let text = "int n; int f(int); int f(int n) { return n + 1; } int main() { return f(n); }";
        let request = Request::single("a.c", text);
        assert_eq!(uses(&request, "n"), [("int n;".into(), 2), ("int n".into(), 2)]);
        assert_eq!(uses(&request, "f").len(), 1);
        assert_eq!(uses(&request, "f")[0].1, 3);
    }

    #[test]
    fn an_imported_name_comes_with_its_contract() {
        let mut request =
            Request::single("a.vpr", "import \"b.vpr\"\nmethod m() { assert f(1) > 0 }");
        let text = "function f(n: Int): Int requires n > 0 { n }".into();
        request.library.push(Program { name: "b.vpr".into(), text });
        assert_eq!(uses(&request, "f"), [("function f(n: Int): Int requires n > 0".into(), 2)]);
    }

    #[test]
    fn fields_of_one_name_in_two_classes_are_ambiguous() {
        let text = "class A { var f: int }\nclass B { var f: int\nmethod m(a: A) { a.f := f } }";
        let symbols = Request::single("a.chalice", text).symbols(0).unwrap();
        assert!(symbols.iter().all(|symbol| symbol.is_ambiguous == (symbol.name == "f")));
    }
}
