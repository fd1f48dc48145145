//! The functions of the standard library, by name, so that each means the same however it is declared.
//! Most are written in C, in `library/`. `lower/library.rs` has the primitives under them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::syntax::{self, Unit};
use crate::{Numeric, preprocess};

const PRELUDE: &str = include_str!("../library/prelude.c");
/// In these, blank lines stand between functions and nowhere else.
const SOURCES: [&str; 7] = [
    include_str!("../library/bits.c"),
    include_str!("../library/ctype.c"),
    include_str!("../library/input.c"),
    include_str!("../library/output.c"),
    include_str!("../library/stdlib.c"),
    include_str!("../library/string.c"),
    include_str!("../library/threads.c"),
];

struct Entry {
    text: &'static str,
    /// Made when a program first calls it, and kept for all later programs.
    parsed: Option<&'static Unit<'static>>,
}

thread_local! {
    static DEFINITIONS: RefCell<FxHashMap<&'static str, Entry>> =
        RefCell::new(definitions().map(|(name, text)| (name, Entry { text, parsed: None })).collect());
}

/// The name of each function that is written in C, with its text.
fn definitions() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCES.into_iter().flat_map(|source| source.split("\n\n")).filter_map(|paragraph| {
        let text =
            if paragraph.starts_with("/*") { paragraph.split_once("*/")?.1 } else { paragraph };
        Some((text.split_once('(')?.0.rsplit([' ', '*']).next()?, text))
    })
}

/// The prelude, and then the function's definition.
pub fn definition(name: &str) -> Option<&'static Unit<'static>> {
    DEFINITIONS.with_borrow_mut(|all| {
        let Entry { text, parsed } = all.get_mut(name)?;
        Some(*parsed.get_or_insert_with(|| {
            let tokens = preprocess::plain_tokens([PRELUDE, text].concat().leak());
            let unit = tokens.and_then(|tokens| syntax::parse(tokens.leak()));
            Box::leak(Box::new(unit.expect("the library is valid C")))
        }))
    })
}

/// Without what GCC and glibc put before a name.
pub fn plain_name(name: &str) -> &str {
    let prefixes = ["__builtin_", "__isoc99_", "__isoc23_"];
    match name {
        "__strdup" | "__strndup" => &name[2..],
        _ => prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name),
    }
}

/// What a function that is not modelled exactly may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It gives some result.
    Computes,
    /// It also acts on the world outside.
    Acts,
    /// It may also write to what its arguments reach.
    Writes,
    /// It runs other code, leaves the usual order of control, or changes what it was not handed.
    Unsupported,
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

pub fn effect(name: &str) -> Option<Effect> {
    const COMPUTES: &str = "getenv strerror clock difftime asctime ctime gmtime localtime getpid
        getppid mblen ilogb lround lroundf lrint llround llrint fpclassify isnormal ldexp scalbn
        prefetch object_size return_address frame_address";
    const ACTS: &str =
        "ferror fileno ftell remove rename system close dup isatty unlink lseek write
        fwrite vprintf vfprintf drand48 tmpfile";
    const WRITES: &str = "strtof strtold rand_r strxfrm memccpy modf frexp mktime strftime
        time clock_gettime gettimeofday timespec_get localtime_r gmtime_r tmpnam vsprintf vsnprintf
        vsscanf fgetpos pipe read";
    const UNSUPPORTED: &str = "setjmp longjmp sigsetjmp siglongjmp fork vfork atexit at_quick_exit
        signal sigaction raise freopen dup2 getopt getopt_long getdelim vscanf vfscanf asprintf
        qsort_r sem_trywait sem_timedwait sem_getvalue sem_open errno_location ctype_b_loc
        ctype_tolower_loc ctype_toupper_loc";
    let prefixes = ["pthread_", "__sync_", "__atomic_"];
    if is_among(name.trim_start_matches('_'), UNSUPPORTED)
        || prefixes.iter().any(|prefix| name.starts_with(prefix))
    {
        return Some(Effect::Unsupported);
    }
    let lists = [(COMPUTES, Effect::Computes), (ACTS, Effect::Acts), (WRITES, Effect::Writes)];
    lists.into_iter().find(|(names, _)| is_among(name, names)).map(|(_, effect)| effect)
}

/// What an approximated function needs of the argument at a position.
#[derive(Clone, Copy)]
pub enum Need {
    String(usize),
    Stream(usize),
    /// It points to at least so many bytes.
    Object(usize, u64),
    /// It points to so many values of the size of a `long`, such as `time_t`.
    Longs(usize, u64),
    NullOrLong(usize),
    /// It points to as many bytes as the product of the arguments at these positions.
    Bytes(usize, &'static [usize]),
    /// What it needs cannot be told without following it.
    Unknown,
}

pub fn needs(name: &str) -> &'static [Need] {
    use Need::*;
    /// The nine numbers that every `struct tm` has.
    const DATE: u64 = 36;
    match name {
        "getenv" | "remove" | "unlink" | "strtof" | "strtold" | "vprintf" | "vsscanf" => {
            &[String(0)]
        }
        "rename" => &[String(0), String(1)],
        "ferror" | "fileno" | "ftell" => &[Stream(0)],
        "vfprintf" => &[Stream(0), String(1)],
        "fgetpos" => &[Stream(0), Longs(1, 1)],
        "fwrite" => &[Bytes(0, &[1, 2]), Stream(3)],
        "read" | "write" => &[Bytes(1, &[2])],
        "strftime" => &[Bytes(0, &[1]), String(2), Object(3, DATE)],
        "vsnprintf" => &[Bytes(0, &[1]), String(2)],
        "strxfrm" => &[Bytes(0, &[2]), String(1)],
        "time" => &[NullOrLong(0)],
        "ctime" | "gmtime" | "localtime" => &[Longs(0, 1)],
        "gmtime_r" | "localtime_r" => &[Longs(0, 1), Object(1, DATE)],
        "asctime" | "mktime" => &[Object(0, DATE)],
        "gettimeofday" | "timespec_get" => &[Longs(0, 2)],
        "clock_gettime" => &[Longs(1, 2)],
        "rand_r" => &[Object(0, 4)],
        "pipe" => &[Object(0, 8)],
        "frexp" => &[Object(1, 4)],
        "modf" => &[Object(1, 8)],
        "vsprintf" | "memccpy" | "tmpnam" => &[Unknown],
        _ => &[],
    }
}

/// A function of `math.h` whose arguments and result are floats of one type: its name for `double`,
/// and that type.
pub fn math(name: &str) -> Option<(&str, Numeric)> {
    const NAMES: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2
        expm1 log log2 log10 log1p logb pow sqrt cbrt hypot ceil floor round trunc rint nearbyint
        fabs fmod fmin fmax fdim fma remainder copysign nextafter erf erfc tgamma lgamma";
    let suffixes = [("", Numeric::Double), ("f", Numeric::Float), ("l", Numeric::LongDouble)];
    suffixes.into_iter().find_map(|(suffix, ty)| {
        name.strip_suffix(suffix).filter(|plain| is_among(plain, NAMES)).map(|plain| (plain, ty))
    })
}

#[cfg(test)]
mod tests {
    use heaplight_source::Sources;

    use super::*;
    use crate::syntax::{Item, Layer};

    #[test]
    fn every_function_can_be_called_for_every_purpose() {
        for (name, _) in definitions().filter(|(name, _)| !name.starts_with("__")) {
            let Some(Item::Function(function)) = definition(name).unwrap().items.last() else {
                panic!("{name} has no body")
            };
            let Layer::Function { parameters, .. } = &function.declarator.layers[0] else {
                panic!("{name} has no parameters")
            };
            let count = parameters.iter().filter(|it| it.declarator.name.is_some()).count();
            let text = format!("int main(int n) {{ {name}({}); }}", vec!["n"; count].join(", "));
            for purpose in [crate::Purpose::Reachability, crate::Purpose::Equivalence] {
                let options = crate::Options { purpose, ..Default::default() };
                let result = crate::compile(&Sources::single("a.c", &text).files()[0], &options);
                assert!(result.is_ok(), "{name}: {:?}", result.err());
            }
        }
    }
}
