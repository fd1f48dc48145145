use heaplight_c::{Check, DataModel, Overflow, Property};
use heaplight_reach::{Domain, Selection};
use heaplight_symex::Techniques;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The options of every engine. Links name them and leave out the defaults, so a change of a name
/// or of a default needs a new format of links, with a migration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Send the Prover's own answers to Z3 too.
    pub audit: bool,

    pub engine: PermissionEngine,
    /// Run both engines, and measure them.
    pub compare: bool,
    pub techniques: Techniques,
    /// Assume that every function ends, as Viper does.
    pub trust_termination: bool,

    pub check_leaks: bool,
    pub defaults: bool,
    pub auto_fold: bool,

    pub domain: Domain,
    pub select: Selection,

    pub data_model: DataModel,
    pub properties: Vec<Property>,
    /// The checks that are switched off. A run ends at their errors, and counts as correct.
    pub unchecked: Vec<Check>,
    pub overflow: Option<Overflow>,
    pub error_label: Option<String>,
    pub pure_externals: bool,

    /// The function at which two programs are compared.
    pub entry: Option<String>,
    /// Compare only the runs that end, from the initial state.
    pub partial: bool,
}

/// The engine for Viper and Chalice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PermissionEngine {
    #[default]
    Symex,
    Vcg,
}

#[cfg(feature = "all-engines")]
impl Options {
    /// Those that decide what a C program means, and what is asked of it.
    pub(crate) fn for_c(&self, sources: &heaplight_source::Sources) -> heaplight_c::Options {
        heaplight_c::Options {
            project: sources.files().to_vec(),
            data_model: self.data_model,
            properties: self.properties.clone(),
            overflow: self.overflow,
            error_label: self.error_label.clone(),
            pure_externals: self.pure_externals,
            partial: false,
            purpose: heaplight_c::Purpose::Reachability,
        }
    }
}
