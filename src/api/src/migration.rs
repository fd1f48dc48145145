//! Brings the links and drafts of earlier formats up to date. They keep asking what they asked.

use heaplight_c::{DataModel, Overflow, Property};
use serde_json::Value;

use crate::{Language, Request};

/// Format 1 left out the options that had the defaults of its time. `json` is the link as stored.
pub(crate) fn from_format_1(request: &mut Request, json: &Value) {
    let language = request.language();
    let options = &mut request.options;
    if language != Some(Language::C) {
        options.trust_termination = true;
        return;
    }
    options.overflow = Some(Overflow::Wrap);
    if json.pointer("/request/options/dataModel").is_none() {
        options.data_model = DataModel::Ilp32;
    }
    if request.programs.len() == 1 {
        options.properties = vec![Property::UnreachCall];
    } else {
        options.partial = true;
    }
}
