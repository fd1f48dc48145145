//! Seeded C functions of two small inputs, with side effects and undefined behaviour everywhere.
//! No result depends on the order of evaluation, so one compiler can judge them.

/// What the functions need before them. GCC hides errors by folding, even without optimisation, so
/// for it `V` passes each operand and result through a `volatile` variable.
pub const PRELUDE: &str = "#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SANITIZE_ADDRESS__
#define V(e) ({ volatile __auto_type v = +(e); v; })
#else
#define V(e) (+(e))
#endif
static unsigned ticks;
static int tick(int n) { ticks += n; return n; }
";

const TYPES: [&str; 12] = [
    "_Bool",
    "char",
    "long long",
    "unsigned long long",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "int",
    "unsigned",
    "long",
];
const LITERALS: [&str; 14] = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "(-1)",
    "31",
    "127",
    "255u",
    "65536",
    "2147483647",
    "0x80000000",
    "(-5LL)",
    "(-2147483647 - 1)",
];
const OPERATORS: [&str; 14] =
    ["+", "+", "-", "-", "*", "&", "|", "^", "<", "<=", "==", "!=", "&&", "||"];
/// An expression changes each of these at most once, and reads it nowhere else.
const COUNTERS: [&str; 3] = ["s0", "s1", "s2"];

pub struct Generator {
    random: fastrand::Rng,
    /// One in so many divisors, shift counts, indices and pointers is left unguarded.
    caution: u32,
    labels: u32,
    /// The counters that the current full expression has not changed yet.
    counters: Vec<&'static str>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut random = fastrand::Rng::with_seed(seed);
        let caution = [3, 8, 1000][random.usize(..3)];
        Generator { random, caution, labels: 0, counters: Vec::new() }
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn is_careless(&mut self) -> bool {
        self.random.u32(..self.caution) == 0
    }

    /// Defines `unsigned NAME(int x, int y)` and a helper for it.
    pub fn function(&mut self, name: &str) -> String {
        let [a, b, c, parameter, member] = [(); 5].map(|()| self.pick(&TYPES));
        let body = self.block(name, 2, 5);
        format!(
            "static int {name}_help(int *out, {parameter} n, int depth) {{
               if (depth <= 0) return n;
               *out = V(V(*out) + V(n));
               return V(V({name}_help(out, V(V(n) + 1), depth - 1)) - V(n));
             }}
             unsigned {name}(int x, int y) {{
               {a} a = x; {b} b = y; {c} c = 1; int cell = 0, table[4] = {{1, 2}}, *p = &cell;
               int s0 = 0, s1 = x, s2 = 2147483646, *block = calloc(2, sizeof *block);
               char text[6] = \"ab\";
               struct {{ {member} first; unsigned char pair[2]; int bits : 5; }}
                 box = {{ y, {{3}} }}, spare = {{ 1 }}, *q = &box;
               if (!block) exit(0);
               {body}
               unsigned result = {};
               return result + ticks + s0 + s1 + s2 + text[1];
             }}\n",
            self.full_expression()
        )
    }

    fn block(&mut self, name: &str, depth: u32, length: usize) -> String {
        (0..=self.random.usize(..length)).map(|_| self.statement(name, depth) + "\n").collect()
    }

    fn statement(&mut self, name: &str, depth: u32) -> String {
        let value = self.full_expression();
        match self.random.u32(..if depth == 0 { 12 } else { 19 }) {
            0..4 => {
                format!("{} {} {value};", self.place(), self.pick(&["=", "=", "+=", "-=", "^="]))
            }
            4 => format!("p = {value} ? {} : &table[{} & 3];", self.pointer(), self.expression(1)),
            5 => format!("c = {name}_help(p, {value}, {} & 1);", self.expression(0)),
            6 => format!("((char *)table)[{}] = {value};", self.index(15)),
            7 => self.pick(&["box = spare;", "spare = *q;", "q = &spare;", "a++;", "--*p;"]).into(),
            8 => format!("if ({value}) return {};", self.full_expression()),
            9 => self.library_call(&value),
            10 => format!(
                "{{ int list[3] = {{++s0, ++s0, ++s0}}; a = 0u + list[0] + list[1] + list[2] + {value}; }}"
            ),
            11 if self.is_careless() => {
                self.pick(&["free(block);", "{ int inner = 1; p = &inner; }"]).into()
            }
            11 => {
                format!("{{ struct {{ int l, r; }} two = {{ .r = {value} }}; b = two.l | two.r; }}")
            }
            _ => self.compound_statement(name, depth - 1, &value),
        }
    }

    fn compound_statement(&mut self, name: &str, depth: u32, value: &str) -> String {
        self.labels += 1;
        let number = self.labels;
        let body = self.block(name, depth, 2);
        match self.random.u32(..7) {
            0 => format!("if ({value}) goto l{number}; {body} l{number}: ;"),
            1 => format!("int i{number} = 0; do {{ {body} }} while (++i{number} < 3 && {value});"),
            2 | 3 => format!("if ({value}) {{ {body} }} else {{ {} }}", self.block(name, depth, 2)),
            4 => {
                let [first, second] = [(); 2].map(|()| self.statement(name, 0));
                format!(
                    "switch ({value} & 3) {{ case 0: ; {first} case 1: ; {second} break; default: {{ {body} }} }}"
                )
            }
            _ => format!(
                "for (int i = 0; i < {}; i++) {{ {body} if ({value}) {}; a ^= i; }}",
                self.pick(&["2", "3", "(x & 3)"]),
                self.pick(&["break", "continue"]),
            ),
        }
    }

    fn library_call(&mut self, value: &str) -> String {
        let size = if self.is_careless() { 9 } else { 6 };
        match self.random.u32(..4) {
            0 => {
                let format = self.pick(&["%d", "%3x", "%-2u!", "%+.2d", "%hhd", "%c", "%04o"]);
                format!("b = snprintf(text, V({size}), \"{format}\", (int){value});")
            }
            1 => format!("text[{value} & 3] = '7'; a = atoi(text) + strlen(text);"),
            2 => {
                format!("memset(text, 0, V({size})); text[0] = {value}; c = strchr(text, 1) != 0;")
            }
            _ => format!("memmove(table, table + 1, {}); b = {value};", self.index(7)),
        }
    }

    fn pointer(&mut self) -> &'static str {
        if self.is_careless() {
            self.pick(&["0", "block + 2"])
        } else {
            self.pick(&["&cell", "block"])
        }
    }

    /// At most `mask` if it is guarded, and else not so far beyond that the sanitizers miss it.
    fn index(&mut self, mask: u32) -> String {
        let beyond = u32::from(self.is_careless());
        format!("V(({} & {mask}) + {beyond})", self.pick(&["a", "b", "x", "1"]))
    }

    fn place(&mut self) -> String {
        match self.random.u32(..9) {
            0 => format!("table[{}]", self.index(3)),
            1 => self.pick(&["box.first", "q->first", "q->bits", "q->pair[x & 1]"]).into(),
            2 => format!("block[{}]", self.index(1)),
            _ => self.pick(&["a", "a", "b", "b", "c", "cell", "*p"]).into(),
        }
    }

    fn full_expression(&mut self) -> String {
        self.counters = COUNTERS.into();
        self.expression(2)
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            let is_literal = self.random.u32(..3) == 0;
            return format!(
                "V({})",
                if is_literal { self.pick(&LITERALS).into() } else { self.place() }
            );
        }
        let operand = self.expression(depth - 1);
        let whole = match self.random.u32(..14) {
            0 => format!("({}){operand}", self.pick(&TYPES)),
            1 => format!("{}{operand}", self.pick(&["-", "~", "!"])),
            2 => format!(
                "{operand} {}",
                self.pick(&["* 3", "/ 3", "% 5", ">> 2", "<< 3", "/ V(-1)"])
            ),
            3 => format!("{operand} ? {} : {}", self.expression(0), self.expression(0)),
            4 => format!("tick({operand})"),
            5 => {
                let operator = self.pick(&["/", "%", ">>", "<<"]);
                let right = self.expression(0);
                match self.is_careless() {
                    true => format!("{operand} {operator} {right}"),
                    false => format!("{operand} {operator} V(({right} & 3) + 1)"),
                }
            }
            6 | 7 if let Some(counter) = self.counters.pop() => match self.random.u32(..4) {
                0 => format!("{counter} = {operand}"),
                1 => format!("{counter} -= {operand}"),
                2 => format!("V({counter}++) ^ {operand}"),
                _ => format!("(++{counter}, {operand})"),
            },
            8 => format!("(int)V(V({operand} * 0.75) + 0.5f)"),
            _ => format!("{operand} {} {}", self.pick(&OPERATORS), self.expression(depth - 1)),
        };
        format!("V({whole})")
    }
}
