//! The standard functions that create, free, fill and copy blocks of memory.

use super::*;
use crate::BinaryOperator::{And, Equal, LessEqual, Subtract};

/// With 64 bits no object is larger, so a request for more always fails.
const LARGEST_BLOCK: u64 = 1 << 43;

impl Lowerer<'_> {
    pub fn allocate(&mut self, ty: &Type, size: Expression, span: Span) -> Value {
        self.produce(ty, span, |target| Action::Allocate { target, size, storage: Storage::Heap })
    }

    /// None if the function is none of them.
    pub fn memory(
        &mut self,
        name: &str,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let pointer = Type::Void.pointer();
        let expression = match (name, &self.words(arguments)[..]) {
            ("malloc", [size]) => return self.malloc(size.clone(), span).map(Some),
            ("aligned_alloc", [alignment, size]) => {
                let lower_bits = alignment.clone().binary(Subtract, self.word(1));
                let is_power =
                    alignment.clone().binary(And, lower_bits).binary(Equal, self.word(0));
                let is_valid = alignment.clone().is_nonzero().binary(And, is_power);
                self.check(is_valid, Fault::BadArgument, Vec::new(), span);
                return self.malloc(size.clone(), span).map(Some);
            }
            ("alloca", [size]) => {
                let size = size.clone();
                let storage = Storage::Stack;
                self.produce(&pointer, span, |target| Action::Allocate { target, size, storage })
                    .expression
            }
            ("free", [block]) => {
                self.emit(Action::Release { address: block.clone(), storage: Storage::Heap }, span);
                self.word(0)
            }
            ("memset", [address, byte, size]) => {
                let byte = Some(byte.clone().convert(Scalar::BYTE));
                self.emit(
                    Action::Fill { address: address.clone(), size: size.clone(), byte },
                    span,
                );
                address.clone()
            }
            ("memcpy" | "memmove", [target, source, size]) => {
                let destination = target.clone();
                self.emit(
                    Action::Copy { destination, source: source.clone(), size: size.clone() },
                    span,
                );
                if name == "memcpy" {
                    // Like the sanitizers, this allows copying a block onto itself, as GCC's own code does.
                    let moves = target.clone().binary(BinaryOperator::NotEqual, source.clone());
                    let moved = moves.select(size.clone(), self.word(0));
                    self.require_apart([target, &moved], [source, &moved], span);
                }
                target.clone()
            }
            _ => return Ok(None),
        };
        Ok(Some(Value { ty: pointer, expression }))
    }

    fn malloc(&mut self, size: Expression, span: Span) -> Checked<Value> {
        let ty = Type::Void.pointer();
        if self.options.has_simple_rules() {
            return Ok(self.allocate(&ty, size, span));
        }
        let [possible, granted, refused] = [(); 3].map(|()| self.location());
        let most = self.word(LARGEST_BLOCK.min(self.program.pointer.truncate(u64::MAX) / 2));
        let size = self.repeatable(size, span);
        let is_possible = size.clone().binary(LessEqual, most);
        self.split_unless_known(is_possible, possible, refused, span);
        self.at = possible;
        let fails = self.input(&Type::BOOL, InputSource::Allocation, span).expression;
        self.split(fails, refused, granted, span);
        self.at = refused;
        self.set_errno(self.constant(12, &Type::INT), span)?;
        let failure = (self.at, self.constant(0, &ty));
        self.at = granted;
        let block = self.allocate(&ty, size, span);
        self.merge(&ty, [(self.at, block), failure], span)
    }
}
