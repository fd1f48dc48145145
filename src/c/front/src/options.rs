use std::rc::Rc;

use heaplight_source::File;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Check;

/// What, beside its text, decides the meaning of a program and the question about it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The files that `#include "…"` can name, by their paths.
    pub project: Vec<Rc<File>>,
    pub data_model: DataModel,
    /// With none, the question is whether a run fails an assertion or does anything undefined.
    pub properties: Vec<Property>,
    /// What the user chose. [`Options::overflow`] fills in the default.
    pub overflow: Option<Overflow>,
    /// When set, only this label is a failing assertion, and the usual ones just end the run.
    pub error_label: Option<String>,
    /// Undefined functions write nothing.
    pub pure_externals: bool,
    /// For a comparison: only the runs that end count, as in the talk.
    pub partial: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "UPPERCASE")]
pub enum DataModel {
    Ilp32,
    #[default]
    Lp64,
}

/// The questions of SV-COMP, the competition on software verification, under its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    /// No assertion fails.
    UnreachCall,
    /// Every access and every `free` is valid, and no memory is lost.
    ValidMemsafety,
    /// All memory is freed by the end.
    ValidMemcleanup,
    NoOverflow,
}

/// What becomes of a run in which signed arithmetic overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Overflow {
    /// It has an error.
    Check,
    /// It goes on in two's complement.
    Wrap,
    /// It is not asked about.
    Ignore,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// The start function calls `main`, and what it cannot reach is left out.
    #[default]
    Reachability,
    /// Any function may be the entry, so all are kept, and the start function only sets the
    /// globals. Each activation has its own copy of the objects that its function owns.
    Equivalence,
}

impl Options {
    /// Whether the user named the question, so that SV-COMP's rules hold.
    pub fn has_named_question(&self) -> bool {
        !self.properties.is_empty() || self.error_label.is_some()
    }

    /// Whether `malloc` always succeeds, and operands are evaluated from left to right.
    pub fn has_simple_rules(&self) -> bool {
        self.has_named_question() || self.partial
    }

    /// Whether the faults of a check are errors. If not, the runs that have them do not count.
    pub fn asks(&self, check: Check) -> bool {
        let names = |property| self.properties.contains(&property);
        match check {
            Check::Overflow => self.overflow() == Overflow::Check,
            Check::Leaks => names(Property::ValidMemsafety) || names(Property::ValidMemcleanup),
            _ if !self.has_named_question() => true,
            Check::Assertions => names(Property::UnreachCall) || self.error_label.is_some(),
            Check::Memory => names(Property::ValidMemsafety),
            Check::Division | Check::Shifts | Check::Other => false,
        }
    }

    pub fn overflow(&self) -> Overflow {
        let is_asked =
            !self.has_named_question() || self.properties.contains(&Property::NoOverflow);
        self.overflow.unwrap_or(if is_asked { Overflow::Check } else { Overflow::Ignore })
    }
}

impl DataModel {
    /// The width of `long` and of pointers.
    pub fn word_bits(self) -> u8 {
        match self {
            DataModel::Ilp32 => 32,
            DataModel::Lp64 => 64,
        }
    }
}
