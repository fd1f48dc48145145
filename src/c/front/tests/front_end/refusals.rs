use heaplight_c::Options;
use heaplight_source::{Refusal, limits};

use crate::compile_with;

/// The text under the first error, and its message.
fn error(text: &str) -> (&str, String) {
    match compile_with(text, &Options::default()) {
        Err(Refusal::Invalid(errors)) => (&text[errors[0].span.range()], errors[0].message.clone()),
        other => panic!("{:.200} gave {:?}", text, other.err()),
    }
}

#[test]
fn mistakes_are_located_and_named() {
    for (body, place, words) in [
        ("int x = 1\n return x;", "1", "Expected `;` after `1`"),
        ("int x = ;", ";", "Expected an expression"),
        ("if (1 { }", "{", "Expected `)`"),
        ("number x;", "number", "No type named `number`"),
        ("bool b;", "bool", "<stdbool.h>"),
        ("return y;", "y", "No variable named `y`"),
        ("int x; int x;", "x", "already declared"),
        ("1 = 2;", "1", "cannot be assigned"),
        ("const int c = 1; c++;", "c", "`const`"),
        ("int a[2], b[2]; a = b;", "a", "as a whole"),
        ("int x; *x = 1;", "*x", "needs a pointer"),
        ("struct s { int a; } *p; p.a = 1;", "a", "Use `->`"),
        ("struct s { int a; } v; v + 1;", "v + 1", "does not apply"),
        ("struct later v;", "v", "is not known"),
        ("int f(int); f(1, 2);", "f(1, 2)", "takes 1 argument, but gets 2"),
        ("void g(void); int x = g();", "g()", "no value"),
        ("break;", "break;", "belongs in a loop"),
        ("goto out;", "out", "no label"),
        ("switch (1) { case 1: case 2 - 1: ; }", "2 - 1", "already has this case"),
        ("int n = 1; static int s = n;", "n", "must be a constant"),
        ("int a[1] = {1, 2};", "2", "no member or element left"),
        ("int x = 09;", "09", "not a number"),
        ("puts(“hi”);", "“", "curly quote"),
        ("return 1 ≤ 2;", "≤", "`<=`"),
        ("/* open", "/", "no closing `*/`"),
        ("\n#if 1\n", "#if 1", "no `#endif`"),
        ("\n#define TWO(a, b) a\n TWO(1);", "TWO(1)", "takes 2 arguments"),
    ] {
        let text = format!("int main() {{ {body} }}");
        let (found, message) = error(&text);
        assert!(found == place && message.contains(words), "{body}: `{found}`: {message}");
    }
    assert!(error("int f() { return 0; }").1.contains("no function `main`"));
    assert_eq!(error("int main() { return late; } int late;").0, "late");
}

#[test]
fn each_function_reports_its_own_error() {
    let result =
        compile_with("int f() { return a; } int main() { return b; }", &Options::default());
    assert!(matches!(result, Err(Refusal::Invalid(errors)) if errors.len() == 2));
}

#[test]
fn what_would_change_the_meaning_unseen_is_unsupported() {
    for text in [
        "#include \"mine.h\"",
        "#pragma pack(1)",
        "__int128 wide;",
        "__attribute__((constructor)) void early() {}",
    ] {
        let result = compile_with(&format!("{text}\nint main() {{}}"), &Options::default());
        assert!(matches!(result, Err(Refusal::Unsupported(_))), "{text}");
    }
}

#[test]
fn nesting_past_the_limit_is_refused_and_below_it_compiles() {
    let check = || {
        for (open, middle, close) in [
            ("(", "x", ")"),
            ("{", "", "}"),
            ("if (x) ", "", ""),
            ("!", "x", ""),
            ("x + ", "x", ""),
            ("x = ", "x", ""),
            ("x ? 1 : ", "x", ""),
            ("f(", "x", ")"),
            ("(int)", "x", ""),
        ] {
            let text = |depth| {
                format!(
                    "int main() {{ int x = 0; {}{middle}{}; }}",
                    open.repeat(depth),
                    close.repeat(depth)
                )
            };
            assert!(
                compile_with(&text(limits::NESTING - 10), &Options::default()).is_ok(),
                "{open}"
            );
            assert!(error(&text(20 * limits::NESTING)).1.contains("nested"), "{open}");
        }
    };
    // Frames are much larger in a build without optimisation.
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn long_chains_of_else_if_are_no_nesting() {
    let text = format!(
        "int main() {{ int x = 0; {} ; }}",
        "if (x) x++; else ".repeat(3 * limits::NESTING)
    );
    assert!(compile_with(&text, &Options::default()).is_ok());
}

#[test]
fn macros_cannot_explode() {
    let levels = (1..12)
        .map(|level| format!("#define M{level} {}\n", format!("M{} ", level - 1).repeat(40)));
    assert!(error(&format!("{}M11", levels.collect::<String>())).1.contains("Macros expand"));
}
