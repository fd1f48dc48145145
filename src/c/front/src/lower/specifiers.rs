//! From specifiers and declarators to types.

use heaplight_source::limits;

use super::*;

/// A type with what its declaration says beside it.
#[derive(Clone)]
pub struct Declared {
    pub ty: Type,
    pub is_const: bool,
    /// `static`, `extern`, `typedef`, or empty.
    pub storage: &'static str,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub alignment: u64,
    pub is_packed: bool,
    pub never_returns: bool,
    pub is_alias: bool,
    /// The width that `mode` gives an integer.
    pub bits: Option<u8>,
}

impl<'a> Lowerer<'a> {
    pub fn specifiers(
        &mut self,
        specifiers: &'a [Specifier<'a>],
        is_alone: bool,
    ) -> Checked<Declared> {
        let mut declared = Declared {
            ty: Type::INT,
            is_const: false,
            storage: "",
            attributes: Attributes::default(),
        };
        let (mut words, mut named) = (Vec::new(), None);
        for specifier in specifiers {
            match specifier {
                Specifier::Word(word) => match word.text {
                    "const" => declared.is_const = true,
                    "static" => declared.storage = "static",
                    "extern" => declared.storage = "extern",
                    "typedef" => declared.storage = "typedef",
                    "_Noreturn" => declared.attributes.never_returns = true,
                    text => words.extend(lexer::is_basic_type(text).then_some(*word)),
                },
                Specifier::Attributes(list) => self.attributes(list, &mut declared.attributes)?,
                Specifier::Typedef(name) => {
                    let Some(Symbol::Typedef(known)) = self.names.get(name.text) else {
                        return invalid(name.span, error::unknown_name("type", name.text));
                    };
                    declared.is_const |= known.is_const;
                    declared.attributes.alignment =
                        declared.attributes.alignment.max(known.attributes.alignment);
                    named = Some(known.ty.clone());
                }
                Specifier::TypeOf(subject) => named = Some(self.type_of(subject)?),
                Specifier::Record { is_union, tag, members, attributes } => {
                    named = Some(self.record(
                        *is_union,
                        *tag,
                        members.as_deref(),
                        attributes,
                        is_alone,
                    )?);
                }
                Specifier::Enum { tag, constants, attributes } => {
                    named = Some(self.enumeration(*tag, constants.as_deref(), attributes)?);
                }
            }
        }
        declared.ty = match (named, words.first()) {
            (Some(_), Some(word)) => {
                return invalid(word.span, "This is a second type. Is a `;` missing before it?");
            }
            (Some(ty), None) => ty,
            (None, _) => self.basic_type(&words)?,
        };
        Ok(declared)
    }

    fn basic_type(&self, words: &[Name]) -> Checked<Type> {
        let mut sorted: Vec<_> = words.iter().map(|word| word.text).collect();
        sorted.sort_unstable();
        let sign = sorted.pop_if(|word| *word == "unsigned").or_else(|| {
            sorted.iter().position(|&word| word == "signed").map(|index| sorted.remove(index))
        });
        let integer = |bits| Type::Integer(Scalar { bits, signed: sign != Some("unsigned") });
        let word = self.program.pointer.bits;
        Ok(match (&sorted[..], sign) {
            ([] | ["int"], _) => integer(32),
            (["char"], _) => integer(8),
            (["short"] | ["int", "short"], _) => integer(16),
            (["long"] | ["int", "long"], _) => integer(word),
            (["long", "long"] | ["int", "long", "long"], _) => integer(64),
            (["void"], None) => Type::Void,
            (["_Bool"], None) => Type::BOOL,
            (["float"], None) => Type::Float(4),
            (["double"], None) => Type::Float(8),
            (["double", "long"], None) => self.long_double(),
            (["_Float128"], None) => Type::Float(16),
            (["__builtin_va_list"], None) => Type::Void.pointer(),
            _ => {
                return invalid(
                    words[0].span.to(words[words.len() - 1].span),
                    "These words do not make a type.",
                );
            }
        })
    }

    pub fn long_double(&self) -> Type {
        Type::Float(8 + self.program.pointer.bytes())
    }

    pub fn attributes(&mut self, list: &'a [Attribute<'a>], into: &mut Attributes) -> Checked<()> {
        for Attribute { name, argument } in list {
            match (name.text, argument) {
                ("packed", _) => into.is_packed = true,
                ("noreturn", _) => into.never_returns = true,
                ("alias", _) => into.is_alias = true,
                ("aligned", _) => {
                    let alignment = match argument {
                        None => 16,
                        Some(Subject::Expr(expr)) => self.constant_integer(expr)? as u64,
                        Some(subject) => {
                            self.type_of(subject).map(|ty| self.layouts.alignment(&ty))?
                        }
                    };
                    if !alignment.is_power_of_two() || alignment > 1 << 28 {
                        return invalid(
                            name.span,
                            "An alignment must be a power of two, at most 2^28.",
                        );
                    }
                    into.alignment = into.alignment.max(alignment);
                }
                ("mode", Some(Subject::Expr(expr))) if let Form::Name(mode) = *expr.form => {
                    into.bits = Some(match mode.trim_matches('_') {
                        "QI" | "byte" => 8,
                        "HI" => 16,
                        "SI" => 32,
                        "DI" => 64,
                        "word" | "pointer" => self.program.pointer.bits,
                        _ => return unsupported(expr.span, "This mode"),
                    });
                }
                (
                    "cleanup"
                    | "constructor"
                    | "destructor"
                    | "vector_size"
                    | "ifunc"
                    | "scalar_storage_order",
                    _,
                ) => {
                    return unsupported(name.span, &format!("The attribute `{}`", name.text));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn declarator(
        &mut self,
        base: &Declared,
        declarator: &'a Declarator<'a>,
    ) -> Checked<Declared> {
        let mut declared = base.clone();
        self.attributes(&declarator.attributes, &mut declared.attributes)?;
        if let (Type::Integer(scalar), Some(bits)) = (&mut declared.ty, declared.attributes.bits) {
            scalar.bits = bits;
        }
        if declarator.layers.len() > limits::NESTING {
            return error::too_deep(declarator.span);
        }
        for layer in declarator.layers.iter().rev() {
            declared.ty = match layer {
                Layer::Pointer { is_const } => {
                    declared.is_const = *is_const;
                    declared.ty.pointer()
                }
                Layer::Array(length) => {
                    self.array(declared.ty, length.as_ref(), declarator.span)?
                }
                Layer::Function { .. }
                    if matches!(declared.ty, Type::Array(..) | Type::Function(_)) =>
                {
                    return invalid(
                        declarator.span,
                        "A function cannot return an array or a function.",
                    );
                }
                Layer::Function { parameters, is_variadic } => {
                    self.function_type(declared.ty, parameters, *is_variadic)?
                }
            };
        }
        Ok(declared)
    }

    fn array(&mut self, element: Type, length: Option<&'a Expr<'a>>, span: Span) -> Checked<Type> {
        if matches!(element, Type::Void | Type::Function(_)) {
            return invalid(
                span,
                format!("There are no arrays of `{}`.", self.layouts.show(&element)),
            );
        }
        let Some(expr) = length else { return Ok(Type::Array(Rc::new(element), None)) };
        let value = if self.names.is_at_file_level() {
            self.detached(|this| this.integer(expr))?
        } else {
            self.integer(expr)?
        };
        let length = match value.as_constant().map(|bits| value.scalar.number(bits)) {
            Some(..0) => return invalid(expr.span, "The length of an array cannot be negative."),
            Some(length) => {
                let element_size = self.layouts.fixed_size(&element).unwrap_or(1).max(1);
                if length.saturating_mul(element_size.into())
                    >> (self.program.pointer.bits.min(48) - 1)
                    != 0
                {
                    return invalid(expr.span, "This array is too large.");
                }
                self.word(length as u64)
            }
            None if self.names.is_at_file_level() => {
                return invalid(
                    expr.span,
                    "Outside a function, the length of an array must be a constant.",
                );
            }
            None => {
                let value = self.repeatable(value, expr.span);
                let lengths = range::Range { low: 1, ..range::Range::of_type(value.scalar) };
                let is_positive = crate::range::is_within(&value, lengths);
                self.check(is_positive, Fault::BadArrayLength, vec![value.clone()], expr.span);
                let (ty, value) = (self.size_type(), value.convert(self.program.pointer));
                self.produce(&ty, expr.span, |target| Action::Assign { target, value }).expression
            }
        };
        Ok(Type::Array(Rc::new(element), Some(length)))
    }

    fn function_type(
        &mut self,
        result: Type,
        written: &'a [TypeName<'a>],
        is_variadic: bool,
    ) -> Checked<Type> {
        // A later parameter may name an earlier one: `int n, int a[n]`.
        self.names.open();
        let mut parameters = self.detached(|this| {
            let types = written.iter().map(|parameter| {
                let ty = this.type_name(parameter)?.decayed();
                if let Some(name) = parameter.declarator.name {
                    let place = Place::Memory(this.word(0));
                    this.names
                        .declare(name.text, Symbol::Automatic(Operand::new(ty.clone(), place)));
                }
                Ok(ty)
            });
            types.collect::<Checked<Vec<_>>>()
        })?;
        self.names.close();
        if parameters == [Type::Void] {
            parameters.clear();
        }
        if let Some(index) = parameters.iter().position(|ty| *ty == Type::Void) {
            return invalid(written[index].declarator.span, "A parameter cannot be `void`.");
        }
        let is_prototype = written.first().is_some_and(|first| !first.specifiers.is_empty());
        Ok(Type::Function(Rc::new(Signature { result, parameters, is_variadic, is_prototype })))
    }

    pub fn type_name(&mut self, name: &'a TypeName<'a>) -> Checked<Type> {
        let base = self.specifiers(&name.specifiers, false)?;
        Ok(self.declarator(&base, &name.declarator)?.ty)
    }

    /// Arrays and functions stay what they are.
    pub fn type_of(&mut self, subject: &'a Subject<'a>) -> Checked<Type> {
        match subject {
            Subject::Type(name) => self.type_name(name),
            Subject::Expr(expr) => self.detached(|this| match this.operand(expr)? {
                Ok(operand) => Ok(operand.ty),
                Err(value) => Ok(value.ty),
            }),
        }
    }
}
