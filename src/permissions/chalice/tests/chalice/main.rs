mod reading;
mod verifying;

macro_rules! programs {
    ($($name:literal),*) => { &[$(include_str!(concat!("../programs/", $name, ".chalice"))),*] };
}

const PROGRAMS: &[&str] = programs!(
    "amounts",
    "channels",
    "contracts",
    "debts",
    "folding",
    "functions",
    "history",
    "joins",
    "monitors",
    "options",
    "threads"
);
