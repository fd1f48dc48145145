//! The built-in headers. They only declare: a function's meaning follows from its name.

use crate::DataModel;

macro_rules! header {
    ($name:literal) => {
        include_str!(concat!("../../include/", $name, ".h"))
    };
}

pub fn predefined(model: DataModel) -> [&'static str; 2] {
    match model {
        DataModel::Ilp32 => [header!("predefined"), header!("predefined-ilp32")],
        DataModel::Lp64 => [header!("predefined"), header!("predefined-lp64")],
    }
}

/// GCC also predefines these ordinary names. In a preprocessed file they are the user's own.
pub fn unreserved(model: DataModel) -> &'static str {
    match model {
        DataModel::Ilp32 => "#define linux 1\n#define unix 1\n#define i386 1",
        DataModel::Lp64 => "#define linux 1\n#define unix 1",
    }
}

pub fn named(name: &str) -> Option<&'static str> {
    Some(match name {
        "assert.h" => header!("assert"),
        "ctype.h" => header!("ctype"),
        "errno.h" => header!("errno"),
        "float.h" => header!("float"),
        "inttypes.h" => header!("inttypes"),
        "iso646.h" => header!("iso646"),
        "limits.h" => header!("limits"),
        "math.h" => header!("math"),
        "pthread.h" | "sched.h" => header!("pthread"),
        "semaphore.h" => header!("semaphore"),
        "stdalign.h" => header!("stdalign"),
        "stdarg.h" => header!("stdarg"),
        "stdbool.h" => header!("stdbool"),
        "stddef.h" => header!("stddef"),
        "stdint.h" => header!("stdint"),
        "stdio.h" => header!("stdio"),
        "stdlib.h" | "malloc.h" | "alloca.h" => header!("stdlib"),
        "stdnoreturn.h" => header!("stdnoreturn"),
        "string.h" | "memory.h" => header!("string"),
        "strings.h" => header!("strings"),
        "sys/types.h" => header!("types"),
        "time.h" => header!("time"),
        "unistd.h" => header!("unistd"),
        _ => return None,
    })
}
