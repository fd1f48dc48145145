//! Seeded C functions of two small inputs. With wrapping arithmetic, none has undefined behaviour.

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
    "unsigned",
    "long",
    "unsigned long",
];
const LITERALS: [&str; 12] =
    ["0", "1", "2", "3", "7", "(-1)", "127", "255u", "65536", "2147483647", "0x80000000", "(-5LL)"];
const OPERATORS: [&str; 14] =
    ["+", "+", "-", "-", "&", "|", "^", "<", "<=", "==", "!=", ">", "&&", "||"];

pub struct Generator {
    state: u64,
    loops: u32,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), loops: 0 }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.below(words.len())]
    }

    /// Defines `unsigned NAME(int x, int y)` and a helper for it.
    pub fn function(&mut self, name: &str) -> String {
        let [a, b, c, parameter, member] = [(); 5].map(|()| self.pick(&TYPES));
        let body = self.block(name, 2, 5);
        format!(
            "static int {name}_help(int *out, {parameter} n, int depth) {{
               if (depth <= 0) return n;
               *out += n;
               return {name}_help(out, n + 1, depth - 1) - n;
             }}
             unsigned {name}(int x, int y) {{
               {a} a = x; {b} b = y; {c} c = 1; int cell = 0, table[4] = {{1, 2}}, *p = &cell;
               struct {{ {member} first; int bits : 5; unsigned char pair[2]; }}
                 box = {{ y, 3 }}, spare = {{ 1 }}, *q = &box;
               {body}
               return {};
             }}\n",
            self.expression(2)
        )
    }

    fn block(&mut self, name: &str, depth: u32, length: usize) -> String {
        (0..=self.below(length)).map(|_| self.statement(name, depth) + "\n").collect()
    }

    fn statement(&mut self, name: &str, depth: u32) -> String {
        let value = self.expression(2);
        match self.below(if depth == 0 { 9 } else { 16 }) {
            0..4 => {
                format!("{} {} {value};", self.place(), self.pick(&["=", "=", "+=", "-=", "^="]))
            }
            4 => format!("p = {value} ? &cell : &table[{} & 3];", self.expression(1)),
            5 => format!("c = {name}_help(p, {value}, {} & 1);", self.expression(0)),
            6 => format!("((char *)table)[{} & 15] = {value};", self.expression(1)),
            7 => self.pick(&["box = spare;", "spare = *q;", "q = &spare;", "a++;", "--*p;"]).into(),
            8 => format!("if ({value}) return {};", self.expression(1)),
            9 => {
                self.loops += 1;
                let label = self.loops;
                format!(
                    "if ({value}) goto l{label}; {} l{label}: ;",
                    self.block(name, depth - 1, 2)
                )
            }
            10 => {
                self.loops += 1;
                let (counter, body) = (format!("i{}", self.loops), self.block(name, depth - 1, 2));
                format!("int {counter} = 0; do {{ {body} }} while (++{counter} < 3 && {value});")
            }
            11 | 12 => format!(
                "if ({value}) {{ {} }} else {{ {} }}",
                self.block(name, depth - 1, 2),
                self.block(name, depth - 1, 2)
            ),
            13 => format!(
                "switch ({value} & 3) {{ case 0: ; {} case 1: ; {} break; default: ; {} }}",
                self.statement(name, 0),
                self.statement(name, 0),
                self.statement(name, 0)
            ),
            _ => {
                self.loops += 1;
                let (counter, jump) =
                    (format!("i{}", self.loops), self.pick(&["break", "continue"]));
                let (bound, body) =
                    (self.pick(&["2", "3", "(x & 3)"]), self.block(name, depth - 1, 2));
                format!(
                    "for (int {counter} = 0; {counter} < {bound}; {counter}++) {{ {body} if \
                     ({value}) {jump}; a += {counter}; }}"
                )
            }
        }
    }

    fn place(&mut self) -> String {
        match self.below(8) {
            0 => format!("table[{} & 3]", self.pick(&["a", "b", "x", "1"])),
            1 => self.pick(&["box.first", "q->first", "q->bits", "q->pair[x & 1]"]).into(),
            _ => self.pick(&["a", "a", "b", "b", "c", "cell", "*p"]).into(),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.below(3) == 0 {
                self.pick(&LITERALS).into()
            } else {
                format!("({})", self.place())
            };
        }
        let operand = self.expression(depth - 1);
        match self.below(11) {
            0 => format!("(({}){operand})", self.pick(&TYPES)),
            1 => format!("({}{operand})", self.pick(&["-", "~", "!"])),
            2 => format!("({operand} {})", self.pick(&["* 3", "/ 3", "% 5", ">> 2", "* 1u << 3"])),
            3 => format!("({operand} ? {} : {})", self.expression(0), self.expression(0)),
            4 => operand,
            5 => {
                let operator = self.pick(&["*", "/", "%", ">>", "* 1u <<"]);
                format!("({operand} {operator} (({} & 3) + 1))", self.expression(0))
            }
            _ => format!("({operand} {} {})", self.pick(&OPERATORS), self.expression(depth - 1)),
        }
    }
}
