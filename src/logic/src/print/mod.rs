mod people;
mod smtlib;

pub use people::subscript;
