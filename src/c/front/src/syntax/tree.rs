//! The syntax tree. An [`Expr`] is as written, while an [`crate::Expression`] is checked and pure.

use heaplight_source::{Span, limits};

use crate::{BinaryOperator, UnaryOperator};

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Unit<'a> {
    pub items: Vec<Item<'a>>,
    /// The names that stand right after a `&`.
    pub addressed: Vec<&'a str>,
    /// It uses `errno`, which `errno.h` spells as a call.
    pub uses_errno: bool,
    /// It uses `va_start`.
    pub reads_further_arguments: bool,
}

pub enum Item<'a> {
    Declaration(Declaration<'a>),
    Function(Definition<'a>),
}

pub struct Definition<'a> {
    pub specifiers: Vec<Specifier<'a>>,
    pub declarator: Declarator<'a>,
    /// The parameter types of an old-style definition.
    pub parameter_types: Vec<Declaration<'a>>,
    pub body: Vec<Statement<'a>>,
    /// Its part of [`Unit::addressed`].
    pub addressed: std::ops::Range<usize>,
    pub span: Span,
}

pub enum Declaration<'a> {
    Names { specifiers: Vec<Specifier<'a>>, declarators: Vec<Declarator<'a>>, span: Span },
    StaticAssert(Expr<'a>),
}

pub enum Specifier<'a> {
    /// A basic type, qualifier or storage class.
    Word(Name<'a>),
    Typedef(Name<'a>),
    Record {
        is_union: bool,
        tag: Option<Name<'a>>,
        members: Option<Vec<Declaration<'a>>>,
        attributes: Vec<Attribute<'a>>,
    },
    Enum {
        tag: Option<Name<'a>>,
        constants: Option<Vec<(Name<'a>, Option<Expr<'a>>)>>,
        attributes: Vec<Attribute<'a>>,
    },
    TypeOf(Subject<'a>),
    Attributes(Vec<Attribute<'a>>),
}

pub struct Attribute<'a> {
    /// Without the underscores around it.
    pub name: Name<'a>,
    pub argument: Option<Subject<'a>>,
}

#[derive(Default)]
pub struct Declarator<'a> {
    pub name: Option<Name<'a>>,
    /// From the name outwards: `*a[3]` is an array, then a pointer.
    pub layers: Vec<Layer<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    pub width: Option<Expr<'a>>,
    pub initializer: Option<Initializer<'a>>,
    pub span: Span,
}

pub enum Layer<'a> {
    Pointer { is_const: bool },
    Array(Option<Expr<'a>>),
    Function { parameters: Vec<TypeName<'a>>, is_variadic: bool },
}

/// Also a parameter, whose declarator may have a name.
pub struct TypeName<'a> {
    pub specifiers: Vec<Specifier<'a>>,
    pub declarator: Declarator<'a>,
}

/// What `sizeof` and its like are applied to.
pub enum Subject<'a> {
    Type(Box<TypeName<'a>>),
    Expr(Expr<'a>),
}

pub enum Initializer<'a> {
    Single(Expr<'a>),
    List(Vec<(Vec<Designator<'a>>, Initializer<'a>)>, Span),
}

pub enum Designator<'a> {
    Member(Name<'a>),
    /// With the last index, if it is a range.
    Index(Expr<'a>, Option<Expr<'a>>),
}

pub struct Statement<'a> {
    pub labels: Vec<Label<'a>>,
    pub command: Box<Command<'a>>,
    pub span: Span,
}

pub enum Label<'a> {
    Named(Name<'a>),
    /// With the last value, if it is a range.
    Case(Expr<'a>, Option<Expr<'a>>),
    Default(Span),
}

pub enum Command<'a> {
    Empty,
    Expr(Expr<'a>),
    Declaration(Declaration<'a>),
    Block(Vec<Statement<'a>>),
    /// A whole chain of `else if`, and the last `else`.
    If(Vec<(Expr<'a>, Statement<'a>)>, Option<Statement<'a>>),
    Switch(Expr<'a>, Statement<'a>),
    Loop(Loop<'a>),
    Goto(Name<'a>),
    Break,
    Continue,
    Return(Option<Expr<'a>>),
    Assembly(Assembly<'a>),
    Unsupported(&'static str),
}

pub struct Loop<'a> {
    pub setup: Option<Statement<'a>>,
    pub condition: Option<Expr<'a>>,
    pub step: Option<Expr<'a>>,
    pub body: Statement<'a>,
    pub tests_first: bool,
    /// The part before the body.
    pub head: Span,
}

pub struct Assembly<'a> {
    pub template: Vec<&'a str>,
    /// Outputs, inputs, clobbers and labels, as far as they are given.
    pub sections: Vec<Vec<Option<Expr<'a>>>>,
}

pub struct Expr<'a> {
    pub form: Box<Form<'a>>,
    pub span: Span,
    pub has_effects: bool,
    depth: usize,
}

pub enum Form<'a> {
    Name(&'a str),
    Number(&'a str),
    Character(&'a str),
    Text(Vec<&'a str>),
    Prefix(Prefix, Expr<'a>),
    /// `++` and `--`.
    Step {
        operator: BinaryOperator,
        target: Expr<'a>,
        is_postfix: bool,
    },
    Infix(Infix, Expr<'a>, Expr<'a>),
    Assign(Option<BinaryOperator>, Expr<'a>, Expr<'a>),
    Conditional(Expr<'a>, Option<Expr<'a>>, Expr<'a>),
    Comma(Vec<Expr<'a>>),
    Call(Expr<'a>, Vec<Expr<'a>>),
    Index(Expr<'a>, Expr<'a>),
    /// `p->x` is read as `(*p).x`.
    Member(Expr<'a>, Name<'a>),
    Cast(Box<TypeName<'a>>, Expr<'a>),
    Literal(Box<TypeName<'a>>, Initializer<'a>),
    SizeOf(Subject<'a>),
    AlignOf(Subject<'a>),
    OffsetOf(Box<TypeName<'a>>, Vec<Designator<'a>>),
    NextArgument(Expr<'a>, Box<TypeName<'a>>),
    Block(Vec<Statement<'a>>),
    Unsupported(&'static str),
    /// Stands for an expression past the limit, so that no deeper tree is ever built.
    TooDeep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Arithmetic(UnaryOperator),
    Plus,
    Not,
    Address,
    Dereference,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Infix {
    Arithmetic(BinaryOperator),
    And,
    Or,
}

impl<'a> Expr<'a> {
    pub fn new(form: Form<'a>, span: Span) -> Expr<'a> {
        use Form::*;
        let mut has_effects = matches!(
            form,
            Step { .. } | Assign(..) | Call(..) | Literal(..) | Block(_) | NextArgument(..)
        );
        let mut depth = 0;
        let mut include = |part: &Expr| {
            has_effects |= part.has_effects;
            depth = depth.max(part.depth + 1);
        };
        match &form {
            NextArgument(only, _)
            | Prefix(_, only)
            | Step { target: only, .. }
            | Member(only, _)
            | Cast(_, only) => include(only),
            Infix(_, left, right) | Assign(_, left, right) | Index(left, right) => {
                [left, right].into_iter().for_each(include);
            }
            Conditional(test, then, otherwise) => {
                [test, otherwise].into_iter().chain(then).for_each(include)
            }
            Comma(parts) => parts.iter().for_each(include),
            Call(callee, arguments) => arguments.iter().chain([callee]).for_each(include),
            _ => {}
        }
        let form = Box::new(if depth > limits::NESTING { TooDeep } else { form });
        Expr { form, span, has_effects, depth }
    }
}

impl Initializer<'_> {
    pub fn has_effects(&self) -> bool {
        match self {
            Initializer::Single(expr) => expr.has_effects,
            Initializer::List(items, _) => items.iter().any(|(_, item)| item.has_effects()),
        }
    }
}

impl Infix {
    pub fn precedence(self) -> u8 {
        match self {
            Infix::Or => 1,
            Infix::And => 2,
            Infix::Arithmetic(operator) => operator.precedence(),
        }
    }
}
