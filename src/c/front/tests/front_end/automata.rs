use heaplight_c::*;
use heaplight_source::TokenClass;

use crate::program;

fn main_of(text: &str) -> String {
    let program = program(text);
    program.show_function(program.function_named("main").unwrap())
}

#[test]
fn a_loop_has_one_head_and_no_idle_edges() {
    let text = "int main() { int unused; int i = 0; while (i < 3 && i != 7) { i++; } return i; }";
    assert_eq!(
        main_of(text),
        "0 -> 1: i = 0\n1 -> 2: [i < 3]\n1 -> 4: [i >= 3]\n2 -> 3: [i != 7]\n2 -> 4: [i == 7]\n\
         3 -> 1: i = i + 1\n4 -> 5: main() = i\n"
    );
    let program = program(text);
    let heads = program.locations.iter().filter(|location| location.is_loop_head);
    assert_eq!(
        heads.map(|head| &text[head.span.range()]).collect::<Vec<_>>(),
        ["while (i < 3 && i != 7)"]
    );
}

#[test]
fn data_that_no_pointer_reaches_becomes_variables() {
    let text = "struct { int x, y[2]; } p; int main() { int n; scanf(\"%d\", &n); p.y[1] = n; return p.y[1]; }";
    assert!(main_of(text).contains("p.y[1] = n"));
    assert!(program(text).objects.is_empty());
}

#[test]
fn what_main_cannot_reach_is_left_out() {
    let program =
        program("int table[9] = {1}; int unused() { return longjmp(table, 1); } int main() {}");
    assert_eq!((program.functions.len(), program.objects.len()), (2, 0));
}

#[test]
fn a_question_without_a_subject_gets_a_warning() {
    let options = Options { properties: vec![Property::UnreachCall], ..Options::default() };
    let program = crate::compile_with("int main() {}", &options).unwrap();
    assert_eq!(program.warnings[0].id, "nothing.to.check");
}

#[test]
fn checks_that_cannot_fail_are_left_out() {
    let shown = main_of(
        "int main() { int a[8]; int n = rand(); char c = n; unsigned u = n;
           for (int i = 0; i < n; i++) a[i % 8] = c * c + (u << 3) / 5 + (u >> (i & 31)); }",
    );
    assert!(!shown.contains("error") && !shown.contains("__"), "{shown}");
}

#[test]
fn a_mistyped_assertion_gets_a_warning() {
    let program = program("int main() { assert(1); asert(0); }");
    assert!(program.warnings[0].message.starts_with("`asert` is not declared."));
}

#[test]
fn places_in_memory_are_named_as_in_the_source() {
    let text = "struct node { int key; struct node *next; } all[9];
        int main() { struct node *p = all; int i = rand(); p->next->key = all[i].key ^ p[i].key; }";
    let program = program(text);
    let shown = program.show_function(program.function_named("main").unwrap());
    assert!(shown.contains("p->next->key = all[i].key ^ p[i].key"), "{shown}");
}

#[test]
fn every_local_is_written_before_it_is_read() {
    let program = program(include_str!("programs/control.c"));
    let liveness = Liveness::of(&program);
    for function in &program.functions {
        assert!(
            liveness
                .at(function.entry)
                .iter()
                .all(|variable| function.parameters.contains(variable))
        );
    }
    assert!(program.edges.iter().all(|edge| edge.from < edge.to || program[edge.to].is_loop_head));
}

#[test]
fn code_from_a_macro_has_the_span_of_its_use() {
    let text = "#define CHECK(x) if (!(x)) reach_error()\nint main() { CHECK(0); }";
    let program = program(text);
    let error = program.edges.iter().find(|edge| edge.action.fault().is_some()).unwrap();
    assert_eq!(&text[error.span.range()], "CHECK(0)");
}

#[test]
fn unfinished_text_is_highlighted() {
    let text = "#include <a.h>\nint x = 1; if /* open";
    let found: Vec<_> =
        highlight(text).iter().map(|token| (&text[token.span.range()], token.class)).collect();
    use TokenClass::*;
    assert_eq!(found[..3], [("#", Directive), ("include", Directive), ("<", Literal)]);
    assert_eq!(found[7..], [("int", Type), ("1", Literal), ("if", Keyword), ("/* open", Comment)]);
}
