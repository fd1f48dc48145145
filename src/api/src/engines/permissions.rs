//! The front ends that lower to the permission language.

use heaplight_ivl::Program;
use heaplight_source::{Refusal, Sources};

use super::{HAS_ALL_ENGINES, Launch, missing};
use crate::{Language, Options};

pub(super) fn compile(launch: &mut Launch) -> Result<Program, Refusal> {
    let language = launch.request.language().unwrap_or(Language::Viper);
    lower(language, &launch.request.options, launch.sources)
}

pub(crate) fn lower(
    language: Language,
    options: &Options,
    sources: &mut Sources,
) -> Result<Program, Refusal> {
    let program = match language {
        Language::Chalice if !HAS_ALL_ENGINES => return Err(missing()),
        Language::Chalice => {
            heaplight_present::chalice::compile(sources, chalice_options(options))?.program
        }
        _ => heaplight_viper::compile(sources)?,
    };
    Ok(Program { trusts_termination: options.trust_termination, ..program })
}

pub(super) fn chalice_options(options: &Options) -> heaplight_chalice::Options {
    let Options { check_leaks, defaults, auto_fold, .. } = *options;
    heaplight_chalice::Options { check_leaks, defaults, auto_fold }
}
