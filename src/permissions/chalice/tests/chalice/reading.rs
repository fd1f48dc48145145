//! What is refused, where, and in which words.

use heaplight_chalice::{Options, compile, highlight};
use heaplight_source::{Refusal, Sources, TokenClass, limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each complaint as `line: message`.
fn complaints(text: &str) -> Vec<String> {
    let mut sources = Sources::single("test.chalice", text);
    let (diagnostics, prefix) = match compile(&mut sources, Options::default()) {
        Ok(_) => return Vec::new(),
        Err(Refusal::Invalid(errors)) => (errors, ""),
        Err(Refusal::Unsupported(reason)) => (vec![reason], "unknown "),
    };
    let line = |offset| sources.position(offset).line;
    diagnostics
        .iter()
        .map(|it| format!("{prefix}{}: {}", line(it.span.start), it.message))
        .collect()
}

fn in_class(members: &str) -> Vec<String> {
    complaints(&format!(
        "channel Ch(n: int) class C {{ var f: int predicate p {{ acc(f) }} {members} }}"
    ))
}

#[test]
fn several_syntax_errors_are_reported_in_one_run() {
    let text = "class C {\n method m() {\n var x = 1\n assert (x\n assume true }\n function f() \
         {}\n var fork: int\n}";
    assert_eq!(
        complaints(text),
        [
            "3: Chalice has no `=`. Write `:=` to assign, or `==` to compare.",
            "5: Expected `)`, but found `assume`.",
            "6: Expected `:`, but found `{`.",
            "7: `fork` is a keyword, so it cannot be used as a name.",
        ]
    );
    assert!(complaints("class C { method m() {")[0].contains("the text ends here"));
    assert!(in_class("method m() requires f ≤ 1 {}")[0].contains("`<=`"));
}

#[test]
fn ill_formed_programs_are_rejected() {
    for (members, words) in [
        ("method m() { x := 1 }", "`x` is not declared"),
        ("method m(x: int) { x := 1 }", "cannot be assigned"),
        ("method m() { mu := lockbottom }", "cannot be assigned"),
        ("method m(t: token<C.m>) { t.joinable := true }", "cannot be assigned"),
        ("method m() { if (acc(f)) {} }", "not a value"),
        ("method m() requires !p {}", "not a value"),
        ("method m() requires true || p {}", "not a value"),
        ("method m() { assume acc(f) }", "not a value"),
        ("method m() requires old(f) == 1 {}", "no earlier state"),
        ("method m() returns (r: int) requires r == 1 {}", "`r` is not declared"),
        ("method m() { fold acc(f) }", "Expected a predicate"),
        ("method m() { call x := m() }", "gives 0 values"),
        ("method m() { call m(1) }", "takes 0 arguments"),
        ("method m() { join this }", "Expected a token"),
        ("method m() { send this(1) }", "Expected a channel"),
        ("method m(c: Ch) { acquire c }", "Expected an `object`"),
        ("method m() { var w := waitlevel }", "can only be compared"),
        ("method m() requires acc(f, rd * rd) {}", "multiplied by an `int`"),
        ("method m() { var s := [] }", "Give this a type"),
        ("function g(): int ensures acc(f) { 1 }", "cannot hold permissions"),
        ("predicate q { holds(this) }", "speaks of one thread"),
        ("invariant holds(this)", "speaks of one thread"),
        ("function g(c: Ch): int requires credit(c) { 1 }", "has no credits"),
        ("static function g(): int requires acc(f) { 1 }", "cannot use `this`"),
        ("method m(x: int) { var x := 1 }", "There already is"),
        ("method m(t: token<C.m>) requires this << t {}", "Expected a lock level"),
        ("method f() {}", "already has a member `f`"),
    ] {
        let found = in_class(members);
        assert!(
            found.len() == 1 && found[0].starts_with("1: ") && found[0].contains(words),
            "{members}: {found:?}"
        );
    }
}

#[test]
fn what_is_not_modelled_is_unknown() {
    let found = [
        complaints("class A {} class B refines A {}"),
        complaints("// chalice-parameter=-autoMagic\nclass A {}"),
        in_class("invariant waitlevel << this"),
        in_class("method m() { ghost const c: C; var fresh := new C; c := fresh }"),
        in_class("method m(a: C) { ghost const c: bool; c := this << a }"),
        in_class("method m() { ghost const c; c := c + 1 }"),
        in_class("method m() { ghost const c; if (c == 1) { c := 2 } }"),
        in_class("var g: int invariant acc(f) && (old(f) != f ==> acc(g))"),
        in_class("var g: int invariant acc(f) && acc(g, old(f) == f ? 50 : 100)"),
        in_class("var c: Ch invariant acc(f) && acc(c) && credit(c, f - old(f))"),
        in_class("method m(c: Ch) requires rd(c.mu) && (!(waitlevel << c) ==> credit(c, -1)) {}"),
        in_class("method m(c: Ch) ensures rd(c.mu) && credit(c, waitlevel << c ? 1 : 0) {}"),
        in_class("method m(c: Ch) { while (false) invariant waitlevel << c ==> credit(c) {} }"),
        in_class("method m(a: C) lockchange waitlevel << a ? a : this {}"),
        in_class("predicate q { credit(ch) } var ch: Ch method m() { fold acc(q, 50) }"),
    ];
    assert!(found.iter().all(|it| it.len() == 1 && it[0].starts_with("unknown")), "{found:#?}");
}

#[test]
fn a_file_is_read_as_it_is_saved() {
    let text = "\u{FEFF}class C {\r\n\t// größer 🙂\r\n\tmethod m(s: seq<seq<int>>) { assert \
         s[s[0][0]] == [] }\r\n}";
    assert_eq!(complaints(text), [""; 0]);
    assert_eq!(complaints(""), [""; 0]);
}

#[test]
fn deep_nesting_is_refused_and_long_conjunctions_are_not() {
    let check = || {
        let many = 20 * limits::NESTING;
        for (open, close) in [
            ("(", ")"),
            ("!", ""),
            ("1 + ", ""),
            ("true ==> ", ""),
            ("rd(", ""),
            ("unfolding ", ""),
        ] {
            let found = in_class(&format!(
                "method m() requires {}true{} {{}}",
                open.repeat(many),
                close.repeat(many)
            ));
            assert!(found[0].contains("levels deep"), "{open}: {found:?}");
        }
        for body in ["{".repeat(many), "if (true) {} else ".repeat(many)] {
            assert!(in_class(&format!("method m() {{ {body} {{}} }}"))[0].contains("levels deep"));
        }
        assert_eq!(
            in_class(&format!("method m() requires {}true {{}}", "true && ".repeat(many))),
            [""; 0]
        );
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn words_are_coloured_by_their_role() {
    let classes: Vec<_> =
        highlight("fork x requires acc 1 // c").iter().map(|it| it.class).collect();
    use TokenClass::*;
    assert_eq!(classes, [Keyword, Specification, Permission, Literal, Comment]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 300, ..Default::default() })]

    /// Swapping words keeps much of a program valid, so that this reaches the lowering too.
    #[test]
    fn no_edit_of_a_program_makes_the_front_end_panic(program in 0..super::PROGRAMS.len(), from: usize, to: usize) {
        let text = super::PROGRAMS[program];
        let words: Vec<&str> = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let (old, new) = (words[to % words.len()], words[from % words.len()]);
        let start = old.as_ptr() as usize - text.as_ptr() as usize;
        let edited = [&text[..start], new, &text[start + old.len()..]].concat();
        prop_assert!(complaints(&edited).iter().all(|it| it.ends_with('.')));
    }
}
