//! The built-in headers. Functions that are modelled exactly are known by name (`lower/library.rs`),
//! or written in C (`library/`); `__computes` and `__writes` mark those whose result is approximated.

use crate::DataModel;

macro_rules! header {
    ($name:literal) => {
        include_str!(concat!("../../include/", $name, ".h"))
    };
}

pub fn predefined(model: DataModel) -> &'static str {
    match model {
        DataModel::Ilp32 => header!("predefined"),
        DataModel::Lp64 => concat!("#define __LP64__ 1\n", header!("predefined")),
    }
}

pub fn named(name: &str) -> Option<&'static str> {
    Some(match name {
        "assert.h" => header!("assert"),
        "ctype.h" => header!("ctype"),
        "errno.h" => header!("errno"),
        "limits.h" => header!("limits"),
        "math.h" | "float.h" => header!("math"),
        "pthread.h" | "sched.h" => header!("pthread"),
        "semaphore.h" => header!("semaphore"),
        "stdarg.h" => header!("stdarg"),
        "stdbool.h" => header!("stdbool"),
        "stddef.h" => header!("stddef"),
        "stdint.h" | "inttypes.h" => header!("stdint"),
        "stdio.h" => header!("stdio"),
        "stdlib.h" | "malloc.h" | "alloca.h" => header!("stdlib"),
        "string.h" | "memory.h" => header!("string"),
        "strings.h" => header!("strings"),
        "sys/types.h" => header!("types"),
        "time.h" => header!("time"),
        "unistd.h" => header!("unistd"),
        _ => return None,
    })
}

/// The functions that come with a header, each as its name and its text. None calls another.
pub fn definitions(header: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let library = match header {
        "ctype.h" => include_str!("../../library/ctype.c"),
        "string.h" | "memory.h" => include_str!("../../library/string.c"),
        _ => "",
    };
    let name = |text: &'static str| text.split_once('(')?.0.rsplit([' ', '*']).next();
    library.split("\n\n").filter_map(move |text| Some((name(text)?, text)))
}
