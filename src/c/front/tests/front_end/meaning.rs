//! The programs in `programs/` assert what C says. They also pass when compiled with GCC.

use heaplight_c::{DataModel, Options, Overflow};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::compile_with;
use crate::interpreter::{End, run};

const PROGRAMS: [&str; 6] = [
    include_str!("programs/library.c"),
    include_str!("programs/integers.c"),
    include_str!("programs/control.c"),
    include_str!("programs/data.c"),
    include_str!("programs/declarations.c"),
    include_str!("programs/macros.c"),
];

fn wrapping() -> Options {
    Options { overflow: Some(Overflow::Wrap), ..Options::default() }
}

#[test]
fn the_programs_run_to_their_end_in_both_data_models() {
    for (text, data_model) in
        PROGRAMS.into_iter().flat_map(|text| [(text, DataModel::Ilp32), (text, DataModel::Lp64)])
    {
        match run(&compile_with(text, &Options { data_model, ..wrapping() }).unwrap()) {
            End::Error(at) => {
                panic!("{data_model:?}: {:?}", text[at as usize..].lines().next())
            }
            end => assert_eq!(end, End::Returned),
        }
    }
}

#[test]
fn files_as_editors_save_them_mean_the_same() {
    for text in PROGRAMS {
        let saved = format!("\u{FEFF}// é 🙂\n{}", text.trim_end())
            .replace('\n', "\r\n")
            .replace("  ", "\t");
        assert_eq!(run(&compile_with(&saved, &wrapping()).unwrap()), End::Returned);
    }
}

fn end_of(body: &str, options: &Options) -> End {
    run(&compile_with(&format!("int main() {{ {body} }}"), options).unwrap())
}

#[test]
fn an_error_label_replaces_the_usual_errors() {
    let labelled = Options { error_label: Some("BAD".into()), ..Options::default() };
    for error in ["assert(0);", "reach_error();", "__VERIFIER_error();", "ERROR: ;"] {
        assert!(matches!(end_of(error, &Options::default()), End::Error(_)), "{error}");
        assert_eq!(end_of(error, &labelled), End::Exited);
    }
    assert!(matches!(end_of("goto BAD; return 0; BAD: ;", &labelled), End::Error(_)));
    assert_eq!(end_of("__VERIFIER_assume(0); assert(0);", &Options::default()), End::Blocked);
}

#[test]
fn what_is_not_modelled_has_no_known_value() {
    for body in [
        "long double half = 0.5; assert(half + half == 1);",
        "int x = 1; asm(\"inc %0\" : \"+r\"(x)); assert(x);",
        "int x = 1; void fill(int *); fill(&x); assert(x);",
        "for (int i = 0; i < 2; i++) { goto use; int x; use: if (i) assert(x); x = 1; }",
        "for (int i = 0; i < 2; i++) switch (i) { int x; case 1: assert(x); default: x = 1; }",
    ] {
        assert!(matches!(end_of(body, &Options::default()), End::Unknown), "{body}");
    }
    let pure = Options { pure_externals: true, ..Options::default() };
    assert_eq!(end_of("int x = 1; void fill(int *); fill(&x); assert(x);", &pure), End::Returned);
}

/// A type's name, width and sign.
const TYPES: [(&str, u32, bool); 8] = [
    ("signed char", 8, true),
    ("unsigned char", 8, false),
    ("short", 16, true),
    ("unsigned short", 16, false),
    ("int", 32, true),
    ("unsigned", 32, false),
    ("long long", 64, true),
    ("unsigned long long", 64, false),
];

fn wrapped(number: i128, bits: u32, signed: bool) -> i128 {
    let half = if signed { 1 << (bits - 1) } else { 0 };
    number.wrapping_add(half).rem_euclid(1 << bits) - half
}

/// Often near the end of a type, or near its square root.
fn operand() -> impl Strategy<Value = i64> {
    let edges = prop::sample::select(vec![0, 1 << 31, -(1 << 31), 46_341, 3_037_000_500, i64::MIN]);
    prop_oneof![any::<i64>(), (edges, -2i64..3).prop_map(|(edge, by)| edge.wrapping_add(by))]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn operators_follow_the_usual_conversions(
        types in [0..8usize, 0..8],
        bits in [operand(), operand()],
        operator in prop::sample::select(vec!["+", "-", "*", "/", "%", "<", "^"]),
    ) {
        let types = types.map(|index| TYPES[index]);
        let (width, is_unsigned) = types.iter().map(|&(_, width, signed)| (width, !signed)).chain([(32, false)]).max().unwrap();
        let [left, right] = [0, 1].map(|side| wrapped(wrapped(bits[side].into(), types[side].1, types[side].2), width, !is_unsigned));
        prop_assume!(right != 0);
        let exact = match operator {
            "+" => left + right,
            "-" => left - right,
            "*" => left.wrapping_mul(right),
            "/" => left / right,
            "%" => left % right,
            "<" => (left < right).into(),
            _ => left ^ right,
        };
        let expected = wrapped(exact, width, !is_unsigned) as u64;
        let body = format!(
            "{} a = {}ull; {} b = {}ull; assert((unsigned long long)(a {operator} b) == {expected}ull);",
            types[0].0, bits[0] as u64, types[1].0, bits[1] as u64,
        );
        prop_assert_eq!(end_of(&body, &wrapping()), End::Returned, "{}", body);
        let fits = |number| wrapped(number, width, true) == number;
        let overflows = !is_unsigned && !fits(if operator == "%" { left / right } else { exact });
        prop_assert_eq!(end_of(&body, &Options::default()) != End::Returned, overflows, "{}", body);
    }

    #[test]
    fn a_damaged_program_is_compiled_or_refused_within_its_text(index in 0..5usize, at in 0..10_000usize, length in 1..30usize) {
        let mut text = PROGRAMS[index].to_owned();
        let at = at % (text.len() - length);
        text.replace_range(at..at + length, "");
        if let Err(heaplight_source::Refusal::Invalid(errors)) = compile_with(&text, &Options::default()) {
            prop_assert!(text.get(errors[0].span.range()).is_some());
        }
    }
}
