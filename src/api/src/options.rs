use heaplight_reach::{Domain, Selection};
use heaplight_symex::Techniques;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The options of every engine. Links name them, so a name or a default never changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// Send the Prover's own answers to Z3 too.
    pub audit: bool,

    pub engine: PermissionEngine,
    /// Run both engines, and measure them.
    pub compare: bool,
    pub techniques: Techniques,

    pub check_leaks: bool,
    pub defaults: bool,
    pub auto_fold: bool,

    pub domain: Domain,
    pub select: Selection,

    pub data_model: DataModel,
    pub error_label: Option<String>,
    pub pure_externals: bool,

    /// The function at which two programs are compared.
    pub entry: Option<String>,
}

/// The engine for Viper and Chalice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PermissionEngine {
    #[default]
    Symex,
    Vcg,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "UPPERCASE")]
pub enum DataModel {
    #[default]
    Ilp32,
    Lp64,
}

#[cfg(feature = "all-engines")]
impl Options {
    /// Those that decide what a C program means.
    pub(crate) fn for_c(&self) -> heaplight_c::Options {
        heaplight_c::Options {
            data_model: match self.data_model {
                DataModel::Ilp32 => heaplight_c::DataModel::Ilp32,
                DataModel::Lp64 => heaplight_c::DataModel::Lp64,
            },
            error_label: self.error_label.clone(),
            pure_externals: self.pure_externals,
            purpose: heaplight_c::Purpose::Reachability,
        }
    }
}
