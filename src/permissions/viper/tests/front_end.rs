use std::rc::Rc;

use heaplight_ivl::*;
use heaplight_source::{Refusal, Sources, TokenClass, limits};
use heaplight_viper::{Question, compile, compile_question, highlight};

const PRELUDE: &str = "field f: Int field g: Ref predicate P(x: Ref) { acc(x.f) } \
    domain D { function h(i: Int): Int } ";

fn lower(text: &str) -> Program {
    compile(&mut Sources::single("a.vpr", &format!("{PRELUDE}{text}"))).unwrap()
}

/// Each error as `line: message`.
fn errors(text: &str) -> Vec<String> {
    let mut sources = Sources::single("a.vpr", &format!("{PRELUDE}{text}"));
    let Err(Refusal::Invalid(errors)) = compile(&mut sources) else { return vec![] };
    errors
        .iter()
        .map(|it| format!("{}: {}", sources.position(it.span.start).line, it.message))
        .collect()
}

/// The expression in prefix form.
fn shape(expression: &Expression) -> String {
    match &*expression.kind {
        ExpressionKind::Variable(variable) => variable.name.to_string(),
        ExpressionKind::Number(value) => format!("{value}:{:?}", expression.ty),
        ExpressionKind::Operation(operator, operands) => {
            format!("{operator:?}({})", operands.iter().map(shape).collect::<Vec<_>>().join(" "))
        }
        ExpressionKind::Quantifier(it) => {
            format!("All({} {})", it.variables[0].name, shape(&it.body))
        }
        other => format!("{other:?}"),
    }
}

fn precondition(definitions: &str, assertion: &str) -> Rc<AssertionKind> {
    let method = "method m(a: Bool, b: Bool, i: Int, j: Int, p: Perm, s: Seq[Int])";
    lower(&format!("{definitions} {method} requires {assertion}")).methods[0].preconditions[0]
        .kind
        .clone()
}

fn pure(definitions: &str, assertion: &str) -> String {
    let AssertionKind::Pure(expression) = &*precondition(definitions, assertion) else { panic!() };
    shape(expression)
}

#[test]
fn operators_bind_as_in_viper() {
    for (text, expected) in [
        ("a ==> b ==> a || b && a", "Implies(a Implies(b Or(a And(b a))))"),
        ("a ==> b ? a : b <==> a", "Conditional(Implies(a b) a Equal(b a))"),
        ("i - j - i == -j * i", "Equal(Subtract(Subtract(i j) i) Multiply(Negate(j) i))"),
        ("i < j <= i > j", "And(And(Less(i j) LessEqual(j i)) Greater(i j))"),
        ("i < j == a", "Equal(Less(i j) a)"),
        ("i in s[i..j] ++ s", "Contains(i Append(Drop(Take(s j) i) s))"),
    ] {
        assert_eq!(pure("", text), expected, "{text}");
    }
}

#[test]
fn a_quotient_is_a_fraction_unless_an_integer_is_needed() {
    for (text, expected) in [
        ("i / 2 == j", "Equal(Divide(i 2:Int) j)"),
        ("i / 2 == p", "Equal(Divide(ToPerm(i) 2:Perm) p)"),
        ("1/2 > 1/3", "Greater(Divide(1:Perm 2:Perm) Divide(1:Perm 3:Perm))"),
        ("1/2 + 1/2 == 0", "Equal(Add(Divide(1:Int 2:Int) Divide(1:Int 2:Int)) 0:Int)"),
        ("p / (3/2) == p", "Equal(Divide(p Divide(3:Perm 2:Perm)) p)"),
    ] {
        assert_eq!(pure("", text), expected, "{text}");
    }
}

#[test]
fn a_macro_does_not_capture_its_argument() {
    assert_eq!(
        pure("define most(n) forall i: Int :: i <= n", "most(i)"),
        "All(i#1 LessEqual(i#1 i))"
    );
}

#[test]
fn a_quantifier_is_split_into_parts_with_one_resource() {
    let parts =
        precondition("", "forall x: Ref :: a ==> acc(x.f) && x.f > 0 && (b ? acc(x.g) : P(x))");
    let AssertionKind::All(parts) = &*parts else { panic!() };
    let conditions = parts.iter().map(|part| match &*part.kind {
        AssertionKind::Quantified(it) => {
            it.conditions.iter().map(shape).collect::<Vec<_>>().join(" ")
        }
        _ => "pure".into(),
    });
    assert_eq!(conditions.collect::<Vec<_>>(), ["a", "pure", "a b", "a Not(b)"]);
}

#[test]
fn wands_share_a_shape_up_to_parameters_and_bound_names() {
    let program = lower(
        "method m(x: Ref, y: Ref) {
            inhale acc(x.f) --* P(x) && forall i: Int :: h(x.f + i) > old(x.f)
            inhale acc(y.f, 1/2) --* acc(P(x)) && forall j: Int :: h(y.f + j) > 3
            inhale acc(x.g.f) --* true
        }",
    );
    let shapes: Vec<_> = program.wands.iter().map(|wand| wand.pieces.join("_")).collect();
    assert_eq!(
        shapes,
        [
            "acc(_.f, _) --* acc(P(_), _) && (forall i: Int :: (h((_.f + i)) > _))",
            "acc(_.g.f, _) --* _"
        ]
    );
}

#[test]
fn generic_domains_are_instantiated_where_used() {
    let program = lower(
        "domain Box[T] { function box(t: T): Box[T] axiom { forall t: T :: box(t) == box(t) } }
         domain Deep[T] { function up(t: T): Deep[Seq[T]] axiom { forall t: T :: up(t) == up(t) } }
         method m() { assert box(box(true)) == box(box(false)) && up(1) == up(2) }",
    );
    let boxes =
        program.domain_functions.iter().filter(|it| &*it.name == "box").map(|it| &it.result);
    assert!(boxes.eq(&["Box[Box[Bool]]", "Box[Bool]"].map(|name| Type::Domain(name.into()))));
    assert!(program.axioms.len() < 10, "ever deeper instances are cut off");
}

#[test]
fn only_the_orders_in_use_have_axioms() {
    let counting =
        lower("import <decreases/all.vpr> function u(i: Int): Int decreases i { u(i - 1) }");
    assert_eq!((counting.methods.len(), counting.axioms.len()), (1, 0));
    assert_eq!(lower("function u(s: Seq[Int]): Int decreases s { u(s[1..]) }").axioms.len(), 2);
}

#[test]
fn each_imported_file_is_read_once() {
    let mut sources = Sources::single("main.vpr", "import \"lib/a.vpr\" import \"lib/b.vpr\"");
    sources.add("lib/a.vpr", "import \"../lib/./a.vpr\" import \"b.vpr\" field a: Int");
    sources.add("lib/b.vpr", "import \"../main.vpr\" field b: Int");
    assert_eq!(compile(&mut sources).unwrap().fields.len(), 2);
    assert!(errors("import \"missing.vpr\"")[0].contains("is not there"));
}

#[test]
fn a_question_sees_the_given_variables() {
    let text = "adt L[T] { Nil() Cons(head: T, tail: L[T]) } method m(list: L[Bool])";
    let variables = [Variable { name: "list".into(), ty: Type::Domain("L[Bool]".into()) }];
    let ask = |asked| {
        let question = Question { text: asked, variables: &variables, labels: &[] };
        compile_question(&mut Sources::single("a.vpr", text), question).is_ok()
    };
    assert_eq!(
        ["list.head", "list.head > 0", "other.head", "list."].map(ask),
        [true, false, false, false]
    );
}

#[test]
fn the_parser_recovers_and_reports_each_mistake() {
    let text = "method a() {
        var x: Int := 1 +
        assert (x > 0
        assert x = 2
        assert forall i: Int :: {} true
        if (x > 0) { fold } else if (x < 0) { }
        var result: Int
    }
    function b(x Int): Int { 1 }
    method c() {";
    let expected = [
        "3: Expected an expression, but found `assert`.",
        "4: Expected `)`, but found `assert`.",
        "4: Viper has no `=`. Write `:=` to assign, or `==` to compare.",
        "5: Expected an expression, but found `}`.",
        "6: Expected an expression, but found `}`.",
        "6: Write `elseif` as one word, or put braces around the inner `if`.",
        "7: `result` is a keyword, so it cannot be used as a name.",
        "9: Expected `:`, but found `Int`.",
        "10: Expected a statement or `}`, but the text ends here.",
    ];
    assert_eq!(errors(text), expected);
}

#[test]
fn invalid_programs_are_rejected_for_the_right_reason() {
    for line in include_str!("invalid.txt").lines() {
        let (reason, program) = line.split_once(" | ").unwrap();
        let found = errors(program);
        assert!(found.first().is_some_and(|it| it.contains(reason)), "{program}: {found:?}");
    }
}

#[test]
fn unusual_programs_are_accepted() {
    for program in include_str!("valid.txt").lines() {
        assert_eq!(errors(&program.replace("\\n", "\n")), [""; 0], "{program}");
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let text = "\u{feff}method m() {\r\n\tassert true // é 🙂\r\n\t/* ≤ */ assert true\r\n} // end";
    let program = compile(&mut Sources::single("a.vpr", text)).unwrap();
    assert_eq!(program.methods[0].body.as_ref().unwrap().len(), 2);
}

#[test]
fn input_past_a_limit_is_refused() {
    let check = || {
        let nest = |open: &str, close: &str, depth| {
            format!(
                "method m(s: Seq[Int]) {{ assert {}true{} }}",
                open.repeat(depth),
                close.repeat(depth)
            )
        };
        for (open, close) in
            [("(", ")"), ("!", ""), ("true && ", ""), ("", " == true"), ("old(", ")")]
        {
            assert_eq!(errors(&nest(open, close, limits::NESTING - 10)), [""; 0], "{open}");
            assert!(
                errors(&nest(open, close, 50 * limits::NESTING))[0].contains("nested"),
                "{open}"
            );
        }
        let branches =
            format!("method m() {{ if (true) {{}} {} }}", "elseif (true) {} ".repeat(50_000));
        assert!(errors(&branches)[0].contains("nested"));
        let pairs: String =
            (0..60).map(|it| format!("let m{} == (Map(m{it} := m{it})) in ", it + 1)).collect();
        assert!(!errors(&format!("method m(m0: Int) requires {pairs} true")).is_empty());
        let doubling = format!("define twice(a) a && a {}", nest("twice(", ")", 40));
        assert!(errors(&doubling)[0].contains("Macros may expand"));
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn no_cut_of_a_program_panics() {
    let text = include_str!("valid.txt").replace("\\n", "\n");
    for program in text.lines() {
        for (cut, _) in program.match_indices(' ') {
            let rest = program[cut + 1..].split_once(' ').map_or("", |(_, rest)| rest);
            for damaged in [program[..cut].to_string(), format!("{} {rest}", &program[..cut])] {
                assert!(
                    errors(&damaged).iter().all(|error| error.ends_with(['.', '?'])),
                    "{damaged}"
                );
            }
        }
    }
}

#[test]
fn tokens_are_classed_for_the_editor() {
    let classes: Vec<_> =
        highlight("requires acc(x.f, 1/2) // Int").iter().map(|it| it.class).collect();
    use TokenClass::*;
    assert_eq!(classes, [Specification, Permission, Literal, Literal, Comment]);
}

#[test]
fn an_interpretation_cannot_carry_commands_to_the_prover() {
    let text =
        "domain D { function f(): Bool interpretation \"true)(assert false\" axiom { f() } }";
    let result = compile(&mut Sources::single("a.vpr", text));
    assert!(matches!(result, Err(Refusal::Unsupported(_))));
}

#[test]
fn a_wildcard_fold_needs_a_finite_range_if_its_fraction_can_be_measured() {
    let is_refused = |range: &str, claim: &str| {
        let text = format!(
            "field f: Int function at(i: Int): Ref \
             predicate all(s: Set[Int]) {{ forall i: Int :: {range} ==> acc(at(i).f) }} \
             method m(s: Set[Int]) {{ fold acc(all(s), wildcard); assert {claim} }}"
        );
        matches!(compile(&mut Sources::single("a.vpr", &text)), Err(Refusal::Unsupported(_)))
    };
    assert!(is_refused("0 <= i", "perm(all(s)) > none"));
    assert!(is_refused("0 <= i && i < i + 1", "perm(all(s)) > none"));
    assert!(!is_refused("0 <= i", "true"));
    assert!(!is_refused("0 <= i < 9", "perm(all(s)) > none"));
    assert!(!is_refused("i in s", "perm(all(s)) > none"));
}
