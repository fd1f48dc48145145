//! The rules of symbolic execution, after the Syxc talk (Schwerhoff, Kassios and Müller, 2011) and
//! chapter 3 of Schwerhoff's thesis, "Advancing Automated, Permission-Based Program Verification
//! Using Symbolic Execution" (ETH Zurich, 2016). Comments cite them as "the talk" and "the thesis".
//!
//! | Judgement | Does |
//! |---|---|
//! | `eval(e)` | gives the term for an expression |
//! | `produce(A)` | adds an assertion's chunks to the heap h, and its facts to the path conditions π |
//! | `consume(A)` | proves an assertion's facts, and takes its chunks out of h |
//! | `exec(s)` | runs a statement, which may also change the store γ |
//!
//! The thesis passes continuations, so that a rule can go on twice. Here each rule returns, and a
//! path that forks is run again for the other side.

pub(crate) mod access;
pub(crate) mod assertions;
pub(crate) mod consume;
pub(crate) mod control;
pub(crate) mod eval;
pub(crate) mod evaluator;
pub(crate) mod exec;
pub(crate) mod functions;
pub(crate) mod members;
pub(crate) mod permissions;
pub(crate) mod predicates;
pub(crate) mod produce;
pub(crate) mod quantifiers;
pub(crate) mod wands;
