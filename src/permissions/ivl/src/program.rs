use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_source::Span;

use crate::{Assertion, Expression, Resource, Statement};

pub type Name = Rc<str>;

#[derive(Debug, Default)]
pub struct Program {
    pub fields: Vec<Field>,
    pub predicates: Vec<Predicate>,
    pub wands: Vec<WandShape>,
    pub functions: Vec<Function>,
    pub domain_functions: Vec<DomainFunction>,
    /// The domain functions that construct the values of algebraic data types.
    pub constructors: Vec<DomainFunctionId>,
    pub axioms: Vec<Axiom>,
    pub methods: Vec<Method>,
    /// The functions that are claimed to end.
    pub decreases: BTreeMap<FunctionId, Decreases>,
    /// Whether all functions are assumed to end.
    pub trusts_termination: bool,
    /// Whether the source writes amounts of permission in percent.
    pub percentages: bool,
}

macro_rules! identifiers {
    ($($id:ident -> $list:ident: $item:ty),*) => {$(
        /// A position in the program's list of such declarations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl std::ops::Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }
    )*};
}

identifiers! {
    FieldId -> fields: Field,
    PredicateId -> predicates: Predicate,
    WandId -> wands: WandShape,
    FunctionId -> functions: Function,
    DomainFunctionId -> domain_functions: DomainFunction,
    MethodId -> methods: Method
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Bool,
    /// A rational number.
    Perm,
    Ref,
    Seq(Rc<Type>),
    Set(Rc<Type>),
    Multiset(Rc<Type>),
    Map(Rc<Type>, Rc<Type>),
    /// An uninterpreted type, named with its arguments: `List[Int]`.
    Domain(Name),
}

/// A local, a parameter or a bound variable. Its name identifies it.
///
/// A name that a lowering made up starts with `$`, and is not shown as part of the store.
/// Whatever follows a `#` only keeps namesakes apart, and is not shown either.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
}

/// The name as the user wrote it; see [`Variable`].
pub fn written_name(name: &str) -> &str {
    name.split('#').next().unwrap_or_default()
}

/// Whether a lowering made the name up; see [`Variable`].
pub fn is_generated(name: &str) -> bool {
    name.starts_with('$')
}

#[derive(Debug, Hash)]
pub struct Field {
    /// Follows the conventions of [`Variable`]: chunks of a `$` field count as bookkeeping.
    pub name: Name,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Predicate {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Variable>,
    pub body: Option<Assertion>,
}

/// What wands that match each other have in common: their structure, with a parameter for each
/// largest subexpression that is evaluated where the wand is written.
#[derive(Debug, Hash)]
pub struct WandShape {
    pub parameters: Vec<Type>,
    /// The wand as text, cut at its parameters: one piece more than there are parameters.
    pub pieces: Vec<String>,
    /// The resources that its right side gives permission to.
    pub promises: Vec<Resource>,
}

/// A side-effect-free function. Any positive amount satisfies the permissions that its
/// precondition names, and it has only some positive amount of them.
#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Variable>,
    /// Stands for the function's value in the postconditions.
    pub result: Variable,
    pub preconditions: Vec<Assertion>,
    /// Pure.
    pub postconditions: Vec<Assertion>,
    pub body: Option<Expression>,
    /// Only an application that is marked as revealing learns the body.
    pub opaque: bool,
}

/// What a function's `decreases` clauses claim.
#[derive(Debug)]
pub struct Decreases {
    /// Where the function ends, unless it does everywhere. It is defined where the function is.
    pub condition: Option<Expression>,
    /// The method that checks the claim, unless there is nothing to check.
    pub check: Option<MethodId>,
}

/// An uninterpreted, total function: one for each instance of a generic one.
#[derive(Debug, Hash)]
pub struct DomainFunction {
    pub name: Name,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// The SMT-LIB operator that the function stands for, if any.
    pub interpretation: Option<Name>,
}

/// Assumed in every member, with no check that it is well defined.
#[derive(Debug)]
pub struct Axiom {
    pub body: Expression,
}

#[derive(Debug)]
pub struct Method {
    pub name: Name,
    /// A method that a lowering made up for a check has the span of the member that it checks,
    /// and shares that member's verdict.
    pub span: Span,
    pub parameters: Vec<Variable>,
    pub results: Vec<Variable>,
    pub preconditions: Vec<Assertion>,
    pub postconditions: Vec<Assertion>,
    pub body: Option<Vec<Statement>>,
}
