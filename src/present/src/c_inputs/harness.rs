//! A C file that gives a compiled program the inputs of a failing run.

use std::collections::BTreeMap;

use heaplight_c::{Check, DataModel, Fault, InputSource, Options, Overflow, Program};
use heaplight_c_semantics::machine::{Choice, Origin, UNINITIALISED_BYTE};
use heaplight_reach::Bug;
use heaplight_source::Sources;
use serde::Serialize;
use ts_rs::TS;

use super::names::{NamedInput, name_inputs};
use super::quoted;
use super::typed::Typed;

const HEADERS: &str = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

/// What verification tasks leave to the verifier. A definition in the program replaces a weak one.
const CONVENTIONS: &str = r#"#define WEAK __attribute__((weak))
#define NEXT(values) (next < sizeof values / sizeof *values ? values[next++] : 0)

static void check(int holds) {
  if (!holds) fputs("Assertion failed: the error is reached.\n", stderr), abort();
}
WEAK void reach_error(void) { check(0); }
WEAK void __VERIFIER_error(void) { check(0); }
WEAK void assert(int holds) { check(holds); }
WEAK void __VERIFIER_assert(int holds) { check(holds); }
WEAK void __CPROVER_assert(int holds, const char *message) { check(holds); }
WEAK void __VERIFIER_assume(int holds) { if (!holds) exit(0); }
WEAK void __CPROVER_assume(int holds) { if (!holds) exit(0); }
"#;

/// For a function that is called thousands of millions of times.
const FAST: &str = "__attribute__((optimize(2), no_sanitize(\"address,undefined\")))\n";

/// Each function that allocates, with its parameters, its arguments and the size that it asks for.
const ALLOCATORS: [(&str, &str, &str, &str); 6] = [
    ("malloc", "size_t size", "size", "size"),
    ("calloc", "size_t count, size_t each", "count, each", "(double)count * each"),
    ("realloc", "void *old, size_t size", "old, size", "old && !size ? -1.0 : size"),
    ("aligned_alloc", "size_t alignment, size_t size", "alignment, size", "size"),
    ("strdup", "const char *text", "text", "1"),
    ("strndup", "const char *text, size_t most", "text, most", "1"),
];

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Harness {
    pub name: String,
    pub text: String,
    /// Compiles it with the program, and runs both.
    pub command: String,
    /// Why the compiled program may not show the error.
    pub caveats: Vec<String>,
}

struct Writer<'a> {
    program: &'a Program,
    bug: &'a Bug,
    parts: Vec<String>,
    flags: Vec<String>,
    caveats: Vec<&'static str>,
}

impl Harness {
    pub fn of(program: &Program, options: &Options, sources: &Sources, bug: &Bug) -> Harness {
        let counterexample = &bug.run;
        let error = &program[counterexample.error];
        let fault = error.action.fault().unwrap_or(Fault::Assertion);
        let choices = &counterexample.choices[..];
        let parts = vec![HEADERS.into(), CONVENTIONS.into()];
        let mut writer =
            Writer { program, bug, parts, flags: flags_for(options), caveats: Vec::new() };
        writer.standard_input(Typed::of(program, choices));
        writer.functions(choices);
        writer.allocations(choices);
        writer.uninitialised(&name_inputs(program, counterexample), fault);
        writer.warn_of(fault, choices, sources.text(error.span));
        let path = &sources.file_at(error.span.start).name;
        let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = format!("{}.harness.c", file.rsplit_once('.').map_or(file, |(stem, _)| stem));
        let command = format!(
            "gcc {} {} {} -lm && ./a.out{}",
            writer.flags.join(" "),
            shell_word(file),
            shell_word(&name),
            " word".repeat(writer.argument_count(choices)),
        );
        let line = sources.position(error.span.start).line;
        let mut head = format!(
            "// These inputs lead to the error in line {line}. To see it, run:\n//   {command}\n"
        );
        for caveat in &writer.caveats {
            head += &format!("// {caveat}\n");
        }
        let text = format!("{head}\n{}", writer.parts.join("\n"));
        Harness {
            name,
            text,
            command,
            caveats: writer.caveats.into_iter().map(String::from).collect(),
        }
    }
}

fn flags_for(options: &Options) -> Vec<String> {
    let mut flags = vec![
        "-g -w -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all".into(),
    ];
    if options.data_model == DataModel::Ilp32 {
        flags.push("-m32".into());
    }
    if options.overflow() == Overflow::Wrap {
        flags.push("-fwrapv".into());
    }
    flags
}

/// A file's name as one word of a command, on one line, that is no option.
fn shell_word(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let name = name.replace(char::is_control, "?");
    if name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain) {
        return name;
    }
    format!("'./{}'", name.replace('\'', "'\\''"))
}

/// The statements that declare `values`, for `NEXT` to go through.
fn queue(values: impl Iterator<Item = String>) -> String {
    let values: Vec<_> = values.collect();
    let rows: Vec<_> = values.chunks(8).map(|row| row.join(", ")).collect();
    let list = if rows.is_empty() { "0".into() } else { rows.join(",\n    ") };
    format!("  static const long long values[] = {{{list}}};\n  static size_t next;\n")
}

fn number(choice: &Choice) -> String {
    (choice.scalar.number(choice.value) as i64).to_string()
}

impl Writer<'_> {
    fn standard_input(&mut self, typed: Option<Typed>) {
        let Some(typed) = typed else { return };
        if super::skips_inputs(self.bug) {
            self.caveats
                .push("The run repeats the input of a loop far more often than this text does.");
        }
        let lines = typed.bytes.split_inclusive(|&byte| byte == b'\n');
        let lines: String = lines.map(|line| format!("\n    {}", quoted(line, '"'))).collect();
        let text = if lines.is_empty() { " \"\"" } else { &lines };
        self.parts.push(format!(
            "static const char typed[] ={text};\n\n\
             __attribute__((constructor)) static void type_the_input(void) {{\n  \
             stdin = tmpfile();\n  fwrite(typed, 1, sizeof typed - 1, stdin);\n  rewind(stdin);\n}}\n"
        ));
    }

    fn functions(&mut self, choices: &[Choice]) {
        let program = self.program;
        let names = program.undefined_functions.iter().filter(|name| !name.starts_with('‹'));
        let mut results: BTreeMap<&str, Vec<Choice>> =
            names.map(|name| (&**name, Vec::new())).collect();
        for choice in choices {
            use InputSource::*;
            if let source @ (Nondet(_) | External(_) | ExternalPointer(_) | Random) =
                choice.source(program)
            {
                results.entry(source.name()).or_default().push(*choice);
            }
        }
        for (index, (name, results)) in results.into_iter().enumerate() {
            if name.starts_with('‹') {
                self.caveats
                    .push("The run calls a function pointer that comes from outside the file.");
            } else {
                self.function(index, name, &results);
            }
        }
    }

    /// The label gives it its name, whatever the headers declare under that name.
    fn function(&mut self, index: usize, name: &str, results: &[Choice]) {
        let program = self.program;
        let is_float = |choice: &Choice| match choice.origin {
            Origin::Input(edge) => {
                program[edge].action.target().is_some_and(|it| program[it].is_float)
            }
            Origin::Memory(_) => false,
        };
        let (ty, result) = match results.first().map(|first| (first, first.source(program))) {
            Some((_, InputSource::ExternalPointer(_))) if name == "fopen" => {
                self.flags.push("-Wl,--wrap=fopen".into());
                let values = queue(results.iter().map(number));
                let body = "  return NEXT(values) ? tmpfile() : NULL;";
                return self
                    .parts
                    .push(format!("FILE *__wrap_fopen(void) {{\n{values}{body}\n}}\n"));
            }
            Some((_, InputSource::ExternalPointer(_))) => {
                ("long", "NEXT(values) ? (long)calloc(1, 1 << 16) : 0".into())
            }
            Some((_, InputSource::Random)) => ("int", "NEXT(values) & RAND_MAX".into()),
            Some((first, _)) if is_float(first) => {
                let ty = if first.scalar.bits == 32 { "float" } else { "double" };
                (ty, format!("(union {{ long long bits; {ty} number; }}){{NEXT(values)}}.number"))
            }
            _ => ("long long", "NEXT(values)".into()),
        };
        let repetitions = self.repetitions(name);
        let speed = if repetitions.is_empty() { "" } else { FAST };
        let values = queue(results.iter().map(number)) + &repetitions;
        self.parts.push(format!(
            "{ty} function{index}(void) __asm__(\"{name}\");\n\
             {speed}{ty} function{index}(void) {{\n{values}  return {result};\n}}\n"
        ));
    }

    /// Where the run leaps over rounds of a loop, a function's results of the last round come again.
    fn repetitions(&self, name: &str) -> String {
        let calls_before = |end: usize| {
            let choices = self.bug.run.choices.iter().take(end);
            choices.filter(|choice| choice.source(self.program).name() == name).count()
        };
        let mut text = String::new();
        for (index, leap) in self.bug.leaps.iter().enumerate() {
            let end = calls_before(leap.choices);
            let start = calls_before(leap.choices.saturating_sub(leap.choices_per_round));
            if start < end {
                text += &format!(
                    "  static unsigned long long rounds{index} = {}u;\n  \
                     if (next == {end} && rounds{index}) rounds{index}--, next = {start};\n",
                    leap.rounds
                );
            }
        }
        text
    }

    fn allocations(&mut self, choices: &[Choice]) {
        let is_allocation =
            |choice: &&Choice| *choice.source(self.program) == InputSource::Allocation;
        let allocations = choices.iter().filter(is_allocation);
        if allocations.clone().all(|choice| choice.value == 0) {
            return;
        }
        let values = queue(allocations.map(number));
        let mut text = format!(
            "// Which allocations fail. One that is too large fails without its turn.\n\
             static int fails(double size) {{\n{values}  \
             return size >= 0 && (size > (sizeof(long) == 8 ? 0x1p43 : 0x1p31 - 1) || NEXT(values));\n}}\n"
        );
        for (name, parameters, arguments, size) in ALLOCATORS {
            text += &format!(
                "void *__real_{name}({parameters});\nvoid *__wrap_{name}({parameters}) {{\n  \
                 return fails({size}) ? NULL : __real_{name}({arguments});\n}}\n"
            );
        }
        self.parts.push(text);
        self.flags.push(format!(
            "-Wl,{}",
            ALLOCATORS.map(|(name, ..)| format!("--wrap={name}")).join(",")
        ));
    }

    /// Defines the globals that are only `extern`, and has GCC fill all else that nothing writes.
    fn uninitialised(&mut self, inputs: &[NamedInput], fault: Fault) {
        let program = self.program;
        let mut globals: BTreeMap<&str, String> = BTreeMap::new();
        for object in
            program.objects.iter().filter(|it| program.undefined_variables.contains(&it.name))
        {
            globals.insert(&object.name, format!("[{}] = {{0}}", object.size.div_ceil(8).max(1)));
        }
        let mut garbage = Vec::new();
        for input in
            inputs.iter().filter(|it| *it.choice.source(program) == InputSource::Uninitialised)
        {
            let target = match input.choice.origin {
                Origin::Input(edge) => program[edge].action.target().map(|target| &program[target]),
                Origin::Memory(_) => None,
            };
            match target
                .filter(|it| it.owner.is_none() && program.undefined_variables.contains(&it.name))
            {
                Some(global) => {
                    _ = globals.insert(&global.name, format!(" = {}", number(&input.choice)))
                }
                None if input.is_used => garbage.push(input.choice),
                None => {}
            }
        }
        for (index, (name, value)) in globals.into_iter().enumerate() {
            let (length, value) = value.split_once(" = ").unwrap_or_default();
            self.parts
                .push(format!("long long global{index}{length} __asm__(\"{name}\") = {value};\n"));
        }
        let fits = |byte: &u8| {
            garbage.iter().all(|it| it.value == it.scalar.truncate(u64::from_le_bytes([*byte; 8])))
        };
        let byte = [UNINITIALISED_BYTE, 0].into_iter().find(fits);
        if byte.is_none() {
            self.caveats.push("The run needs certain values in memory that nothing has written.");
        }
        if !garbage.is_empty() || fault.check() == Check::Memory {
            self.flags.push(format!(
                "-ftrivial-auto-var-init={}",
                if byte == Some(0) { "zero" } else { "pattern" }
            ));
        }
        self.parts.push(format!(
            "const char *__asan_default_options(void) {{\n  \
             return \"detect_stack_use_after_return=1:strict_string_checks=1:detect_leaks={}:\"\n         \
             \"allocator_may_return_null=1:malloc_fill_byte={}:max_malloc_fill_size=1000000\";\n}}\n",
            u8::from(fault.check() == Check::Leaks),
            byte.unwrap_or(UNINITIALISED_BYTE),
        ));
    }

    fn warn_of(&mut self, fault: Fault, choices: &[Choice], written: &str) {
        if choices.iter().any(|choice| *choice.source(self.program) == InputSource::Order) {
            self.caveats.push("The run needs an order of evaluation that GCC may not choose.");
        }
        match fault {
            Fault::Unsequenced | Fault::MissingReturn | Fault::BadArgument => {
                self.caveats.push("The sanitizers do not see every error of this kind.")
            }
            Fault::Assertion if !written.contains('(') => {
                self.caveats.push("A label stops no program: look for it with a debugger.")
            }
            _ => {}
        }
    }

    /// After the program's name.
    fn argument_count(&mut self, choices: &[Choice]) -> usize {
        let count =
            choices.iter().find(|it| *it.source(self.program) == InputSource::ArgumentCount);
        match count.map_or(1, |choice| choice.value) {
            count @ 1..=100 => count as usize - 1,
            _ => {
                self.caveats
                    .push("The run needs a number of arguments that this command does not give.");
                0
            }
        }
    }
}
