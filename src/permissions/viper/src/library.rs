//! The files that `import <...>` can name.

pub const PREDICATE_INSTANCE: &str = "PredicateInstance";
pub const ORDER: &str = "WellFoundedOrder";
pub const NESTING: &str = "PredicateInstancesWellFoundedOrder";
pub const CONTAINS: &str = "ContainsDomain";

/// The domains that `decreases` clauses rest on, and the files that declare them.
pub const ORDERS: &[(&str, &str)] = &[
    (ORDER, "decreases/declaration.vpr"),
    ("BoolWellFoundedOrder", "decreases/bool.vpr"),
    ("IntWellFoundedOrder", "decreases/int.vpr"),
    ("MultiSetWellFoundedOrder", "decreases/multiset.vpr"),
    ("PermWellFoundedOrder", "decreases/perm.vpr"),
    ("RefWellFoundedOrder", "decreases/ref.vpr"),
    ("SeqWellFoundedOrder", "decreases/seq.vpr"),
    ("SetWellFoundedOrder", "decreases/set.vpr"),
    (NESTING, "decreases/predicate_instance.vpr"),
    (PREDICATE_INSTANCE, "predicateinstance/pi.vpr"),
];

macro_rules! files {
    ($($path:literal)*) => { &[$(($path, include_str!(concat!("../library/", $path)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "adt/contains.vpr"
    "adt/derives.vpr"
    "decreases/all.vpr"
    "decreases/bool.vpr"
    "decreases/declaration.vpr"
    "decreases/int.vpr"
    "decreases/multiset.vpr"
    "decreases/perm.vpr"
    "decreases/predicate_instance.vpr"
    "decreases/rational.vpr"
    "decreases/ref.vpr"
    "decreases/seq.vpr"
    "decreases/set.vpr"
    "predicateinstance/pi.vpr"
};

pub fn file(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}
