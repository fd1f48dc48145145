//! The front ends that lower to the permission language.

use heaplight_ivl::Program;
use heaplight_source::Refusal;

use super::Launch;
use crate::{Language, Options};

pub(super) fn compile(launch: &mut Launch) -> Result<Program, Refusal> {
    if launch.request.language() != Some(Language::Chalice) {
        return heaplight_viper::compile(launch.sources, launch.read_file);
    }
    let Options { check_leaks, defaults, auto_fold, .. } = launch.request.options;
    let options = heaplight_chalice::Options { check_leaks, defaults, auto_fold };
    heaplight_chalice::compile(launch.sources, options)
}
