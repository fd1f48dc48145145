mod reading;
mod verifying;

macro_rules! programs {
    ($($name:literal),*) => { &[$(include_str!(concat!("../programs/", $name, ".chalice"))),*] };
}

const PROGRAMS: &[&str] = programs!(
    "amounts",
    "channels",
    "contracts",
    "functions",
    "history",
    "monitors",
    "options",
    "threads"
);
