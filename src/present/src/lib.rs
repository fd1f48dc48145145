//! Turns the engines' typed events into the sentences, pictures and formulas that people see.

pub mod c_checks;
pub mod c_faults;
pub mod c_inputs;
pub mod c_memory;
pub mod cegar;
pub mod chalice;
pub mod equiv;
pub mod lanes;
pub mod remarks;
pub mod runs;
pub mod symex;
pub mod threads;
pub mod vcg;
