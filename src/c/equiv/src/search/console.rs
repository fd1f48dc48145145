//! The world of one run: the text that it is given, what it prints, and its random numbers.

use std::rc::Rc;

use heaplight_c::format::{Printed, printed};
use heaplight_c::*;
use heaplight_c_semantics::machine::Machine;
use heaplight_schedules::World;

use super::printing::converted;
use crate::outside::Outside;

/// Later random numbers stay unknown.
const MOST_DRAWS: usize = 2_000;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Console {
    text: Rc<[u8]>,
    /// How much of the text has been read.
    pub position: usize,
    /// None once it may have been lost.
    pub printed: Option<Vec<u8>>,
    /// How many allocations succeed before one fails.
    allocations_left: Option<u32>,
    seed: u32,
    draws: usize,
    /// Something was told or asked that the search does not keep track of.
    pub is_vague: bool,
}

impl Console {
    pub fn new(text: &[u8], failing_allocation: Option<u32>) -> Console {
        let (text, printed) = (text.into(), Some(Vec::new()));
        Console {
            text,
            printed,
            allocations_left: failing_allocation,
            seed: 1,
            ..Console::default()
        }
    }

    fn skip_blanks(&mut self) {
        self.position +=
            self.rest().iter().take_while(|&&it| it.is_ascii_whitespace() || it == 11).count();
    }

    fn rest(&self) -> &[u8] {
        &self.text[self.position..]
    }

    /// The length of the decimal integer that comes next. None where the search cannot tell what
    /// `scanf` would make of the text.
    fn number_length(&self, notation: Notation) -> Option<usize> {
        let sign = usize::from(matches!(self.rest().first(), Some(b'-' | b'+')));
        let digits = self.rest()[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_alone = self.rest().get(sign + digits).is_none_or(u8::is_ascii_whitespace);
        let is_clear = matches!(notation, Notation::Signed | Notation::Unsigned)
            || is_alone
                && (notation == Notation::Float || digits <= 1 && notation != Notation::Octal);
        (is_clear && (digits > 0 || sign == 0)).then_some(sign + digits)
    }

    fn read(&mut self, read: Read) -> Option<u64> {
        match read {
            Read::Byte => {
                let byte = self.rest().first().copied();
                self.position += usize::from(byte.is_some());
                Some(byte.map_or(u64::MAX, u64::from))
            }
            Read::HasEnded => Some(self.rest().is_empty().into()),
            Read::HasNumber(notation) => {
                self.skip_blanks();
                Some((self.number_length(notation)? > 0).into())
            }
            Read::Number { notation, bits, width } => {
                self.skip_blanks();
                let length =
                    self.number_length(notation)?.min(width.map_or(usize::MAX, usize::from));
                let number: i64 = std::str::from_utf8(&self.rest()[..length]).ok()?.parse().ok()?;
                self.position += length;
                match (notation, bits) {
                    (Notation::Float, 32) => Numeric::Float.encode(number as f64),
                    (Notation::Float, _) => Numeric::Double.encode(number as f64),
                    _ => Some(number as u64),
                }
            }
        }
    }

    fn call(&mut self, program: &Program, machine: &Machine, action: &Action) -> Option<()> {
        let arguments = action.expressions();
        let value = |index: usize| machine.evaluate(program, arguments.get(index)?);
        let mut text = Vec::new();
        match Outside::of(action)? {
            Outside::Character => text.push(value(0)? as u8),
            Outside::Text(end) => text = [&string_at(machine, value(0)?)?, end].concat(),
            Outside::Format(mut next) => {
                for piece in printed(&string_at(machine, value(next)?)?)? {
                    match piece {
                        Printed::Text(bytes) => text.extend(bytes),
                        Printed::Conversion(conversion) => {
                            next += 1;
                            let string = if conversion.letter == b's' {
                                string_at(machine, value(next)?)
                            } else {
                                None
                            };
                            text.extend(converted(
                                &conversion,
                                value(next)?,
                                program.pointer.bits,
                                string,
                            )?);
                        }
                    }
                }
            }
            Outside::Flush => {}
            // An unknown seed, such as the time, may as well be the first one.
            Outside::Seed => {
                self.is_vague |= value(0).is_none();
                self.seed = value(0).unwrap_or(1) as u32;
                self.draws = 0;
            }
            Outside::PutBack if value(0)? as i32 == -1 => {}
            Outside::PutBack => {
                let last = self.position.checked_sub(1)?;
                self.position = (value(0)? as u8 == self.text[last]).then_some(last)?;
            }
            Outside::SkipBlanks => self.skip_blanks(),
            Outside::DropOutput => self.printed = None,
            Outside::OtherStream => self.is_vague = true,
            Outside::Undefined => return None,
        }
        if let Some(printed) = &mut self.printed {
            printed.extend(text);
        }
        Some(())
    }
}

impl World for Console {
    fn decides(source: &InputSource) -> bool {
        source.is_from_outside() || *source == InputSource::Allocation
    }

    fn answer(&mut self, source: &InputSource) -> Option<u64> {
        match source {
            InputSource::Stdin(read) => self.read(*read),
            InputSource::Allocation => {
                let fails = self.allocations_left == Some(0);
                self.allocations_left = self.allocations_left.and_then(|left| left.checked_sub(1));
                Some(fails.into())
            }
            InputSource::Random if self.draws < MOST_DRAWS => {
                self.draws += 1;
                Some(random_number(self.seed, self.draws).into())
            }
            _ => None,
        }
    }

    fn hear(&mut self, program: &Program, machine: &Machine, edge: EdgeId) -> bool {
        self.call(program, machine, &program[edge].action).is_some()
    }

    fn answers_like(&self, earlier: &Console) -> bool {
        let answers = |it: &Console| (it.position, it.allocations_left, it.seed, it.draws);
        answers(self) == answers(earlier)
    }
}

/// The bytes up to the next zero.
pub fn string_at(machine: &Machine, address: u64) -> Option<Vec<u8>> {
    let bytes = (address..).map(|address| Some(machine.peek(address, Scalar::BYTE)? as u8));
    bytes.take_while(|&byte| byte != Some(0)).collect()
}

/// What the GNU C library's `rand` gives at its n-th call, counted from 1, so that a witness can be run.
fn random_number(seed: u32, draw: usize) -> u32 {
    let mut words = vec![seed.max(1)];
    for index in 1..344 + draw {
        words.push(match index {
            ..31 => (i64::from(words[index - 1] as i32) * 16807).rem_euclid(2_147_483_647) as u32,
            31..34 => words[index - 31],
            _ => words[index - 31].wrapping_add(words[index - 3]),
        });
    }
    words[343 + draw] >> 1
}

#[cfg(test)]
mod tests {
    #[test]
    fn random_numbers_are_those_of_the_gnu_library() {
        assert_eq!([1, 2].map(|draw| super::random_number(1, draw)), [1_804_289_383, 846_930_886]);
    }
}
