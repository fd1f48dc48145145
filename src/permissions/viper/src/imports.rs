//! Parses a file and all that it imports, each file once.

use std::rc::Rc;

use heaplight_source::{Diagnostic, File, Sources, Span, limits, resolve};

use crate::library;
use crate::parser::parse_file;
use crate::syntax::*;

struct Loader<'a> {
    sources: &'a mut Sources,
    program: Program,
    loaded: Vec<String>,
}

pub fn load(sources: &mut Sources) -> Result<Program, Vec<Diagnostic>> {
    let first = sources.files()[0].clone();
    let loaded = vec![resolve("", &first.name)];
    let mut loader = Loader { sources, program: Program::default(), loaded };
    loader.parse(first)?;
    if has_measure(&loader.program) {
        loader.provide_orders()?;
    }
    Ok(loader.program)
}

impl Loader<'_> {
    fn parse(&mut self, first: Rc<File>) -> Result<(), Vec<Diagnostic>> {
        let mut waiting = vec![first];
        while let Some(file) = waiting.pop() {
            if file.text.len() > limits::SOURCE_BYTES {
                let message = format!("A file may have at most {} bytes.", limits::SOURCE_BYTES);
                let start = Span { start: file.base, end: file.base };
                return Err(vec![Diagnostic::error("parser.error", start, message)]);
            }
            let known = self.program.domains.len();
            parse_file(&file, &mut self.program)?;
            for domain in &mut self.program.domains[known..] {
                domain.standard = file.name.starts_with('<') && file.base > 0;
            }
            for import in std::mem::take(&mut self.program.imports) {
                waiting.extend(self.open(&import, &file.name).map_err(|error| vec![error])?);
            }
        }
        Ok(())
    }

    fn open(&mut self, import: &Import, importer: &str) -> Result<Option<Rc<File>>, Diagnostic> {
        let path = &import.path;
        let name = if import.standard { format!("<{path}>") } else { resolve(importer, path) };
        if self.loaded.contains(&name) {
            return Ok(None);
        }
        if let Some(file) = self.sources.files().iter().find(|file| file.name == name) {
            self.loaded.push(name);
            return Ok(Some(file.clone()));
        }
        let Some(text) = library::file(path).filter(|_| import.standard) else {
            let message = if import.standard {
                format!("The standard library has no file `{path}`.")
            } else {
                format!("The file `{path}` is not there. Add it to the project.")
            };
            return Err(Diagnostic::error("parser.error", import.span, message));
        };
        let file = self.sources.add(&name, text);
        self.loaded.push(name);
        Ok(Some(file))
    }

    /// Imports the standard orders, but for those that the program declares itself.
    fn provide_orders(&mut self) -> Result<(), Vec<Diagnostic>> {
        for (domain, path) in library::ORDERS {
            if self.program.domains.iter().any(|declared| &*declared.name.name == *domain) {
                self.loaded.push(format!("<{path}>"));
            }
        }
        let import =
            Import { path: "decreases/all.vpr".into(), standard: true, span: Span::default() };
        self.open(&import, "").map_err(|error| vec![error])?.map_or(Ok(()), |file| self.parse(file))
    }
}

fn has_measure(program: &Program) -> bool {
    let measured = |clauses: &[Clause]| clauses.iter().any(|it| it.kind == ClauseKind::Decreases);
    let members = program.functions.iter().chain(&program.methods);
    let mut found = members.clone().any(|member| measured(&member.clauses));
    let macros = program.macros.iter().map(|definition| definition.body.statements());
    let mut blocks: Vec<_> = members.map(Member::statements).chain(macros).collect();
    while let Some(block) = blocks.pop() {
        visit_statements(block, &mut |statement| match &statement.kind {
            StatementKind::While(_, clauses, _) => found |= measured(clauses),
            StatementKind::Define(definition) => blocks.push(definition.body.statements()),
            _ => {}
        });
    }
    found
}
