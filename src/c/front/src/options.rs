/// What, beside its text, decides the meaning of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub data_model: DataModel,
    /// When set, only this label is an error, and the usual errors just end the run.
    pub error_label: Option<String>,
    /// Undefined functions write nothing.
    pub pure_externals: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataModel {
    #[default]
    Ilp32,
    Lp64,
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

impl DataModel {
    /// The width of `long` and of pointers.
    pub fn word_bits(self) -> u8 {
        match self {
            DataModel::Ilp32 => 32,
            DataModel::Lp64 => 64,
        }
    }
}
