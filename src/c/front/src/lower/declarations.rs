//! Variables and their storage.

use super::*;

pub struct Global {
    pub operand: Operand,
    pub span: Span,
    /// Some declaration is not `extern`, so it starts at zero unless it is initialized.
    pub is_defined: bool,
    is_initialized: bool,
    pub is_alias: bool,
}

impl<'a> Lowerer<'a> {
    pub fn declaration(&mut self, declaration: &'a Declaration<'a>) -> Checked<()> {
        let (specifiers, declarators) = match declaration {
            Declaration::Names { specifiers, declarators, .. } => (specifiers, declarators),
            Declaration::StaticAssert(expr) if self.constant_integer(expr)? == 0 => {
                return invalid(expr.span, "This static assertion is false.");
            }
            Declaration::StaticAssert(_) => return Ok(()),
        };
        let base = self.specifiers(specifiers, declarators.is_empty())?;
        for declarator in declarators {
            let declared = self.declarator(&base, declarator)?;
            let Some(name) = declarator.name else {
                return invalid(declarator.span, "This declaration needs a name.");
            };
            match (&declared.ty, declared.storage) {
                (Type::Function(_), _) | (_, "typedef") if declarator.initializer.is_some() => {
                    return invalid(declarator.span, "Only a variable can have an initial value.");
                }
                (_, "typedef") => self.names.declare(name.text, Symbol::Typedef(declared)),
                (Type::Function(signature), _) => {
                    _ = self.declare_function(name, signature, declared.attributes)?
                }
                (Type::Void, storage) if storage != "extern" => {
                    return invalid(name.span, "A variable cannot be `void`.");
                }
                (_, storage) if storage == "extern" || self.names.is_at_file_level() => {
                    self.global(name, declared, declarator)?
                }
                (_, "static") => self.static_local(name, declared, declarator)?,
                _ => self.automatic(name, declared, declarator)?,
            }
        }
        Ok(())
    }

    pub fn declare_new(&mut self, name: Name<'a>, symbol: Symbol) -> Checked<()> {
        if self.names.get_here(name.text).is_some() {
            return invalid(name.span, format!("`{}` is already declared here.", name.text));
        }
        self.names.declare(name.text, symbol);
        Ok(())
    }

    /// A scalar whose address is never taken is a variable; anything else is an object.
    pub fn storage(
        &mut self,
        name: Name,
        declared: &Declared,
        kind: ObjectKind,
        is_addressed: bool,
    ) -> Operand {
        let place = if declared.ty.is_scalar() && !is_addressed {
            let owner = if let ObjectKind::Local(function) = kind { Some(function) } else { None };
            let variable = self.new_variable(name, &declared.ty, owner);
            self.program[variable].is_exported = kind == ObjectKind::Global { is_exported: true };
            self.program[variable].is_constant = declared.is_const && owner.is_none();
            Place::Variable(variable)
        } else {
            let object = self.new_object(name, &declared.ty, kind);
            self.program[object].is_constant = declared.is_const;
            let alignment = &mut self.program[object].alignment;
            *alignment = declared.attributes.alignment.max(*alignment);
            Place::Memory(self.address_of(object))
        };
        Operand { ty: declared.ty.clone(), place, is_const: declared.is_const }
    }

    fn global(
        &mut self,
        name: Name<'a>,
        declared: Declared,
        declarator: &'a Declarator<'a>,
    ) -> Checked<()> {
        if matches!(self.names.get_here(name.text), Some(symbol) if !matches!(symbol, Symbol::Global(_)))
        {
            return invalid(name.span, format!("`{}` is already declared here.", name.text));
        }
        if !self.globals.contains_key(name.text) {
            let kind = ObjectKind::Global { is_exported: declared.storage != "static" };
            let operand =
                self.storage(name, &declared, kind, self.addressed_anywhere.contains(name.text));
            let global = Global {
                operand,
                span: declarator.span,
                is_defined: false,
                is_initialized: false,
                is_alias: false,
            };
            self.globals.insert(name.text, global);
        }
        let (index, _, global) = self.globals.get_full_mut(name.text).expect("it was just added");
        match (&global.operand.ty, &declared.ty) {
            (Type::Array(_, None), Type::Array(..)) => global.operand.ty = declared.ty.clone(),
            (Type::Array(..), Type::Array(_, None)) | (Type::Pointer(_), Type::Pointer(_)) => {}
            (before, now) if before == now => {}
            _ => {
                return invalid(
                    name.span,
                    format!("`{}` was declared with another type before.", name.text),
                );
            }
        }
        global.is_defined |= declared.storage != "extern" || declarator.initializer.is_some();
        global.is_alias |= declared.attributes.is_alias;
        self.names.declare(name.text, Symbol::Global(index));
        let Some(initializer) = &declarator.initializer else { return Ok(()) };
        if std::mem::replace(&mut global.is_initialized, true) {
            return invalid(name.span, format!("`{}` is defined twice.", name.text));
        }
        let operand = global.operand.clone();
        self.globals[index].operand.ty =
            self.in_start(|this| this.initialize(operand, initializer, declarator.span))?;
        Ok(())
    }

    /// Those that no initializer set start at zero; those that are only `extern`, at any value.
    pub fn initialize_remaining_globals(&mut self) -> Checked<()> {
        for index in 0..self.globals.len() {
            let Global { ref operand, span, is_defined, is_initialized, .. } = self.globals[index];
            let operand = operand.clone();
            if let Some(object) = operand.object() {
                self.set_object_type(object, &operand.ty);
            }
            if !is_defined && let Some((name, _)) = self.globals.get_index(index) {
                self.program.undefined_variables.insert((*name).into());
            }
            if !is_initialized {
                self.reset(&operand, is_defined, span);
            }
        }
        Ok(())
    }

    fn static_local(
        &mut self,
        name: Name<'a>,
        declared: Declared,
        declarator: &'a Declarator<'a>,
    ) -> Checked<()> {
        if declarator.initializer.is_none()
            && self.size_of(&declared.ty, name.span)?.as_constant().is_none()
        {
            return invalid(name.span, "The length of a static array must be a constant.");
        }
        let kind = ObjectKind::Global { is_exported: false };
        let mut operand = self.storage(name, &declared, kind, self.addressed.contains(name.text));
        self.declare_new(name, Symbol::Static(operand.clone()))?;
        operand.ty = self.in_start(|this| match &declarator.initializer {
            Some(initializer) => this.initialize(operand.clone(), initializer, declarator.span),
            None => {
                this.reset(&operand, true, declarator.span);
                Ok(declared.ty)
            }
        })?;
        self.names.declare(name.text, Symbol::Static(operand));
        Ok(())
    }

    fn automatic(
        &mut self,
        name: Name<'a>,
        declared: Declared,
        declarator: &'a Declarator<'a>,
    ) -> Checked<()> {
        let span = declarator.span;
        let is_open =
            matches!(declared.ty, Type::Array(_, None)) && declarator.initializer.is_some();
        if !is_open
            && let size = self.size_of(&declared.ty, name.span)?
            && size.as_constant().is_none()
        {
            if declarator.initializer.is_some() {
                return invalid(span, "An array of variable length cannot have an initial value.");
            }
            let address = self
                .produce(&declared.ty.decayed(), span, |target| Action::Allocate {
                    target,
                    size,
                    storage: Storage::Stack,
                })
                .expression;
            if let ExpressionKind::Variable(pointer) = address.kind {
                (self.program[pointer].name, self.program[pointer].is_temporary) =
                    (name.text.into(), false);
            }
            return self.declare_new(
                name,
                Symbol::Automatic(Operand::new(declared.ty, Place::Memory(address))),
            );
        }
        let kind = ObjectKind::Local(self.function());
        let mut operand = self.storage(name, &declared, kind, self.addressed.contains(name.text));
        // Tools that move declarations up turn the initializer of a constant into an assignment.
        operand.is_const &= declarator.initializer.is_some();
        self.declare_new(name, Symbol::Automatic(operand.clone()))?;
        // An initializer may read its own variable; if it does not, this edge is dropped later.
        if declarator.initializer.is_none() || operand.object().is_none() {
            self.reset(&operand, false, span);
        }
        if let Some(initializer) = &declarator.initializer {
            operand.ty = self.initialize(operand.clone(), initializer, span)?;
            self.names.declare(name.text, Symbol::Automatic(operand.clone()));
        }
        self.note_declaration(operand, name.span);
        Ok(())
    }

    /// Sets a whole variable or object to zero, or else to any value.
    pub fn reset(&mut self, operand: &Operand, to_zero: bool, span: Span) {
        let action = match (&operand.place, operand.object()) {
            (&Place::Variable(target), _) if to_zero => {
                Action::Assign { target, value: self.constant(0, &operand.ty).expression }
            }
            (&Place::Variable(target), _) => {
                Action::Input { target, source: InputSource::Uninitialised }
            }
            (_, Some(object)) => Action::Fill {
                address: self.address_of(object),
                size: self.word(self.program[object].size),
                byte: to_zero.then(|| Expression::constant(0, Scalar::BYTE)),
            },
            _ => return,
        };
        self.emit(action, span);
    }
}
