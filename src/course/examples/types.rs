//! Prints the TypeScript types of everything that crosses into JavaScript.

use std::any::type_name;
use std::collections::BTreeMap;

use heaplight_api::engines::{Answer, Query};
use heaplight_api::link::Link;
use heaplight_api::{EngineKind, Language, Move, Place, Report, Status, Symbol};
use heaplight_course::{Collection, Exercise, Grade, Lesson, Marked, Marks};
use heaplight_source::Highlight;
use ts_rs::{TS, TypeVisitor};

/// By TypeScript name: the Rust type's path, and the declaration.
#[derive(Default)]
struct Declarations(BTreeMap<String, (&'static str, String)>);

impl TypeVisitor for Declarations {
    fn visit<Type: TS + 'static + ?Sized>(&mut self) {
        if Type::output_path().is_some() {
            let (name, path) = (Type::ident(), type_name::<Type::WithoutGenerics>());
            if let Some((other, _)) = self.0.get(&name) {
                assert_eq!(*other, path, "two types are named {name}; use #[ts(rename)] on one");
                return;
            }
            let declaration =
                format!("{}export {}", Type::docs().unwrap_or_default(), Type::decl());
            self.0.insert(name, (path, declaration));
            Type::visit_dependencies(self);
        }
        Type::visit_generics(self);
    }
}

fn main() {
    let mut declarations = Declarations::default();
    declarations.visit::<(Link, Status, Report, Move, Place, Query, Answer)>();
    declarations.visit::<(EngineKind, Language, Highlight, Symbol)>();
    declarations.visit::<(Lesson, Exercise, Grade, Collection, Marked, Marks)>();
    println!("// Generated from the Rust types by `npm run types`.");
    for (_, declaration) in declarations.0.values() {
        println!("\n{declaration}");
    }
}
