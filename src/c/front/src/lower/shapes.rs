//! What the engines get to know of types: enough to name places as the source does.

use super::*;

impl Lowerer<'_> {
    pub fn shape_of(&self, ty: &Type) -> Shape {
        match ty {
            Type::Integer(_) | Type::Float(_) => Shape::Number(self.stored_scalar(ty)),
            Type::Pointer(target) => Shape::Pointer(self.shape_of(target).into()),
            Type::Array(element, _) => match self.layouts.fixed_size(element) {
                Some(stride @ 1..) => Shape::Array(self.shape_of(element).into(), stride),
                _ => Shape::Opaque,
            },
            Type::Record(index) => Shape::Record(self.record_id(*index)),
            Type::Void | Type::Function(_) => Shape::Opaque,
        }
    }

    pub fn describe_records(&mut self) {
        for (index, record) in self.layouts.records.iter().enumerate() {
            let Some(members) = &record.members else { continue };
            let fields = members.iter().map(|member| self.field_of(member)).collect();
            self.program.records.insert(self.record_id(index), fields);
        }
    }

    fn field_of(&self, Member { name, ty, offset, bits }: &Member) -> RecordField {
        let (size, shape) = match bits {
            Some(field) => (field.unit.bytes(), Shape::Number(field.unit)),
            None => (self.layouts.fixed_size(ty).unwrap_or(u64::MAX), self.shape_of(ty)),
        };
        RecordField { name: name.clone(), offset: *offset, size, shape }
    }

    fn record_id(&self, index: usize) -> RecordId {
        RecordId { file: self.program[self.program.start].span.start, index }
    }
}
