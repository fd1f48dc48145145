//! Output as a sequence of bytes and conversions, so that it does not matter how calls divide it.

use heaplight_c::format::{Amount, Conversion, Printed, printed};
use heaplight_logic::{BitOperator, Op, Term};

use super::encoder::Encoder;
use super::segment::State;
use crate::outside::Outside;

impl Encoder<'_> {
    /// The world after a call that prints. None for another call, or a format that is not known.
    pub fn print(&self, state: &State, call: Outside, arguments: &[Term]) -> Option<Term> {
        let world = self.read(state, self.setting.prepared.hidden.world);
        match call {
            Outside::Character => Some(self.print_character(world, arguments[0])),
            Outside::Text(end) => {
                Some(self.print_bytes(self.print_text(state, world, arguments[0]), end))
            }
            Outside::Format(at) => {
                self.print_format(state, world, arguments[at], &arguments[at + 1..])
            }
            _ => None,
        }
    }

    fn print_format(
        &self,
        state: &State,
        mut world: Term,
        format: Term,
        values: &[Term],
    ) -> Option<Term> {
        if let (Op::Ite, &[test, then, otherwise]) =
            (self.terms[format].op, &*self.terms[format].arguments)
        {
            let print = |format| self.print_format(state, world, format, values);
            return Some(self.terms.ite(test, print(then)?, print(otherwise)?));
        }
        let mut values = values.iter().copied();
        for piece in printed(self.literal(format)?)? {
            world = match piece {
                Printed::Text(bytes) => self.print_bytes(world, bytes),
                Printed::Conversion(conversion) => {
                    self.print_value(state, world, &conversion, values.next()?)?
                }
            };
        }
        Some(world)
    }

    fn print_value(
        &self,
        state: &State,
        world: Term,
        conversion: &Conversion,
        value: Term,
    ) -> Option<Term> {
        let Conversion { flags, width, precision, length, letter } = *conversion;
        let is_plain = flags.is_empty() && width.is_none() && precision.is_none();
        let mut operands = vec![world, value];
        match letter {
            _ if [width, precision].contains(&Some(Amount::Argument)) => return None,
            b'c' if is_plain => return Some(self.print_character(world, value)),
            b's' if is_plain => return Some(self.print_text(state, world, value)),
            b's' => operands.push(self.read(state, self.setting.prepared.hidden.memory)),
            _ => {}
        }
        let name = format!(
            "{:?}",
            (flags, width, precision, length, if letter == b'i' { b'd' } else { letter })
        );
        Some(self.apply(&name, &operands, self.terms[world].sort))
    }

    fn print_text(&self, state: &State, world: Term, text: Term) -> Term {
        if let (Op::Ite, &[test, then, otherwise]) =
            (self.terms[text].op, &*self.terms[text].arguments)
        {
            let print = |text| self.print_text(state, world, text);
            return self.terms.ite(test, print(then), print(otherwise));
        }
        let memory = self.read(state, self.setting.prepared.hidden.memory);
        match self.literal(text) {
            Some(bytes) => self.print_bytes(world, bytes),
            None => self.apply("%s", &[world, text, memory], self.terms[world].sort),
        }
    }

    fn print_bytes(&self, world: Term, bytes: &[u8]) -> Term {
        let characters = bytes.iter().map(|&byte| self.terms.bits(byte.into(), 8));
        characters.fold(world, |world, character| self.print_character(world, character))
    }

    fn print_character(&self, world: Term, character: Term) -> Term {
        let byte = self.terms.on_bits(BitOperator::Extract { high: 7, low: 0 }, &[character]);
        self.apply("%c", &[world, byte], self.terms[world].sort)
    }

    /// The string at a known address in an object that never changes.
    fn literal(&self, address: Term) -> Option<&[u8]> {
        let address = self.terms.as_bits(address)? as u64;
        let bytes = self.setting.prepared.constants.bytes(self.program.object_at(address)?)?;
        let bytes = bytes.get(self.program.space().offset(address) as usize..)?;
        Some(&bytes[..bytes.iter().position(|&byte| byte == 0)?])
    }
}
