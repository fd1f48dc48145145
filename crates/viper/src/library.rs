//! The files that `import <...>` can name.

pub const PREDICATE_INSTANCE: &str = "PredicateInstance";
pub const ORDER: &str = "WellFoundedOrder";
pub const CONTAINS: &str = "ContainsDomain";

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
