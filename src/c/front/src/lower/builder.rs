//! Adds functions, locations, edges, variables and objects to the program.

use super::*;

impl<'a> Lowerer<'a> {
    pub fn new_function(&mut self, name: &str, span: Span) -> FunctionId {
        let id = FunctionId(self.program.functions.len() as u32);
        let (entry, exit) = (self.location_in(id), self.location_in(id));
        self.program.functions.push(Function {
            name: name.into(),
            span,
            entry,
            exit,
            parameters: Vec::new(),
            result: None,
            locals: Vec::new(),
            locations: Vec::new(),
            is_recursive: false,
            is_exported: false,
            is_library: false,
        });
        id
    }

    pub fn function(&self) -> FunctionId {
        self.program[self.at].function
    }

    pub fn location(&mut self) -> LocationId {
        self.location_in(self.function())
    }

    fn location_in(&mut self, function: FunctionId) -> LocationId {
        self.program.add_location(function)
    }

    pub fn edge(&mut self, to: LocationId, action: Action, span: Span) {
        if self.mode == Mode::Running {
            self.order.note_edge(EdgeId(self.program.edges.len() as u32));
        }
        self.program.add_edge(Edge { from: self.at, to, action, span });
    }

    pub fn emit(&mut self, action: Action, span: Span) {
        let to = self.location();
        self.edge(to, action, span);
        self.at = to;
    }

    /// Nothing runs after this action.
    pub fn emit_last(&mut self, action: Action, span: Span) {
        self.emit(action, span);
        self.at = self.location();
    }

    /// Goes on at `to`.
    pub fn join(&mut self, to: LocationId, span: Span) {
        self.edge(to, Action::Skip, span);
        self.at = to;
    }

    /// Leaves for `to`; the code that follows is not reached from here.
    pub fn jump(&mut self, to: LocationId, span: Span) {
        self.edge(to, Action::Skip, span);
        self.at = self.location();
    }

    pub fn detached<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (at, mode) = (self.at, std::mem::replace(&mut self.mode, Mode::Detached));
        self.at = self.location();
        let result = work(self);
        (self.at, self.mode) = (at, mode);
        result
    }

    pub fn in_start<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.mode == Mode::Initializing {
            return work(self);
        }
        let (at, mode) = (self.at, std::mem::replace(&mut self.mode, Mode::Initializing));
        self.at = self.start_at;
        let result = work(self);
        (self.start_at, self.at, self.mode) = (self.at, at, mode);
        result
    }

    pub fn new_variable(&mut self, name: Name, ty: &Type, owner: Option<FunctionId>) -> VariableId {
        let mut variable = Variable::new(name.text, self.layouts.scalar(ty), owner, name.span);
        variable.is_float = matches!(ty, Type::Float(_));
        if let Type::Pointer(target) = ty {
            let size = self.layouts.fixed_size(target).filter(|_| **target != Type::Void);
            (variable.pointee_size, variable.pointee) = (size.or(Some(0)), self.shape_of(target));
        }
        if let Type::Record(_) = ty {
            variable.is_by_value = true;
            variable.pointee_size = self.layouts.fixed_size(ty);
            variable.pointee = self.shape_of(ty);
        }
        self.program.add_variable(variable)
    }

    pub fn temporary(&mut self, ty: &Type, span: Span) -> VariableId {
        let variable = self.new_variable(Name { text: "tmp", span }, ty, Some(self.function()));
        self.program[variable].is_temporary = true;
        variable
    }

    /// Gives the value that an action writes to a new temporary.
    pub fn produce(
        &mut self,
        ty: &Type,
        span: Span,
        action: impl FnOnce(VariableId) -> Action,
    ) -> Value {
        let target = self.temporary(ty, span);
        self.emit(action(target), span);
        Value { ty: ty.clone(), expression: self.program.read(target) }
    }

    pub fn approximate(
        &mut self,
        ty: &Type,
        operation: &str,
        arguments: Vec<Expression>,
        span: Span,
    ) -> Value {
        if let Type::Record(_) = ty {
            return self.give_up(ty, &format!("A struct from {operation}"), span);
        }
        self.produce(ty, span, |target| Action::Approximate {
            target,
            operation: Operation::Other(operation.into()),
            arguments,
        })
    }

    /// Runs that get here are not followed. `what` is the subject of the reason.
    pub fn give_up(&mut self, ty: &Type, what: &str, span: Span) -> Value {
        self.emit_last(
            Action::Unsupported { reason: format!("{what} is not supported.").into() },
            span,
        );
        self.constant(0, ty)
    }

    pub fn new_object(&mut self, name: Name, ty: &Type, kind: ObjectKind) -> ObjectId {
        let object = ObjectId(self.program.objects.len() as u32);
        let (name, span) = (name.text.into(), name.span);
        let shape = Shape::Opaque;
        self.program.objects.push(Object {
            name,
            address: 0,
            size: 0,
            is_incomplete: false,
            alignment: self.layouts.alignment(ty).max(1),
            kind,
            is_constant: false,
            shape,
            span,
        });
        self.set_object_type(object, ty);
        object
    }

    pub fn set_object_type(&mut self, object: ObjectId, ty: &Type) {
        self.program[object].shape = self.shape_of(ty);
        self.program[object].is_incomplete = self.layouts.fixed_size(ty).is_none();
        self.program[object].size = self.layouts.fixed_size(ty).unwrap_or(library::UNKNOWN_SIZE);
    }

    pub fn address_of(&self, object: ObjectId) -> Expression {
        Expression {
            kind: ExpressionKind::Address { object, offset: 0 },
            scalar: self.program.pointer,
        }
    }

    pub fn constant(&self, value: u64, ty: &Type) -> Value {
        Value { ty: ty.clone(), expression: Expression::constant(value, self.layouts.scalar(ty)) }
    }

    pub fn word(&self, value: u64) -> Expression {
        Expression::constant(value, self.program.pointer)
    }

    pub fn size_type(&self) -> Type {
        Type::Integer(self.program.pointer)
    }

    pub fn size_of(&self, ty: &Type, span: Span) -> Checked<Expression> {
        self.layouts.size(ty).map_or_else(
            || invalid(span, format!("The size of `{}` is not known here.", self.layouts.show(ty))),
            Ok,
        )
    }
}
