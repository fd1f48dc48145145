//! The fragment of a share link: `v2.`, then JSON, compressed with zlib, in URL-safe base64.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use heaplight_source::limits;
use heaplight_trace::StepName;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Request, migration};

const VERSION: u32 = 2;

/// Room for two programs of the largest size, with their escapes.
const UNPACKED_BYTES: usize = 3 * limits::SOURCE_BYTES;

/// All of the page's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Link {
    pub request: Request,
    #[serde(default)]
    pub step: Option<StepName>,
    /// What only the page reads, such as the open tab.
    #[serde(default)]
    pub view: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This link is damaged or was cut off. Ask its sender for the whole link.")]
    Damaged,
    #[error("This link was made by a newer version of Heaplight. Reload the page to update it.")]
    Newer,
    #[error("This link unpacks to more than the limit of {} MiB.", UNPACKED_BYTES >> 20)]
    TooLarge,
}

impl Link {
    pub fn encode(&self) -> String {
        let json = |link| serde_json::to_value(link).unwrap_or_default();
        let mut value = json(self);
        drop_defaults(&mut value, &json(&Link::default()));
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(value.to_string().as_bytes(), 6);
        format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed))
    }

    pub fn decode(fragment: &str) -> Result<Link, LinkError> {
        let (version, payload) = fragment.split_once('.').ok_or(LinkError::Damaged)?;
        let version = match version.strip_prefix('v').and_then(|number| number.parse().ok()) {
            Some(known @ 1..=VERSION) => known,
            Some(newer) if newer > VERSION => return Err(LinkError::Newer),
            _ => return Err(LinkError::Damaged),
        };
        // A link at the end of a sentence often takes the punctuation with it.
        let payload = payload.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
        let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| LinkError::Damaged)?;
        let json =
            decompress_to_vec_zlib_with_limit(&packed, UNPACKED_BYTES).map_err(
                |error| match error.status {
                    TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                    _ => LinkError::Damaged,
                },
            )?;
        let json: Value = serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)?;
        let mut link = Link::deserialize(&json).map_err(|_| LinkError::Damaged)?;
        if version == 1 {
            migration::from_format_1(&mut link.request, &json);
        }
        link.request.engine().map(|_| link).ok_or(LinkError::Damaged)
    }
}

/// Keeps links short.
fn drop_defaults(value: &mut Value, default: &Value) {
    if let Value::Object(fields) = value {
        fields.retain(|name, field| {
            let Some(default) = default.get(name) else { return true };
            let differs = field != default;
            drop_defaults(field, default);
            differs
        });
    }
}

#[cfg(test)]
mod tests {
    use heaplight_source::Span;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use serde_json::json;

    use super::*;
    use crate::{Choice, Options};

    fn link(text: &str) -> Link {
        let step = StepName { span: Span { start: 1, end: 4 }, kind: "fold".into(), occurrence: 2 };
        let mut request = Request::single("a.vpr", text);
        request.options.techniques.compression = false;
        request.choices.push(Choice { at: step.clone(), value: "x > 0".into() });
        Link { request, step: Some(step), view: [("tab".into(), "state".into())].into() }
    }

    fn pack(json: &[u8]) -> String {
        format!(
            "v1.{}",
            URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1))
        )
    }

    fn options_in_format_1(names: &[&str], options: Value) -> Options {
        let programs: Vec<_> = names.iter().map(|name| json!({"name": name, "text": ""})).collect();
        let link = json!({"request": {"programs": programs, "options": options}});
        let link = Link::decode(&pack(link.to_string().as_bytes())).unwrap();
        assert_eq!(Link::decode(&link.encode()).as_ref(), Ok(&link));
        link.request.options
    }

    #[test]
    fn format_1_keeps_its_question() {
        let expect = |names: &[&str], stored, expected| {
            assert_eq!(options_in_format_1(names, stored), Options::deserialize(expected).unwrap());
        };
        expect(&["a.vpr"], json!({}), json!({"trustTermination": true}));
        expect(&["a.chalice"], json!({}), json!({"trustTermination": true}));
        expect(
            &["a.c"],
            json!({}),
            json!({"properties": ["unreach-call"], "overflow": "wrap", "dataModel": "ILP32"}),
        );
        expect(
            &["a.c", "b.c"],
            json!({"dataModel": "LP64"}),
            json!({"partial": true, "overflow": "wrap", "dataModel": "LP64"}),
        );
    }

    #[test]
    fn every_cut_is_noticed() {
        let fragment = link("method m() {}").encode();
        for length in 0..fragment.len() {
            assert_eq!(Link::decode(&fragment[..length]), Err(LinkError::Damaged));
        }
    }

    #[test]
    fn a_full_stop_after_a_link_does_no_harm() {
        assert_eq!(Link::decode(&format!("{}).", link("").encode())), Ok(link("")));
    }

    #[test]
    fn a_later_version_and_a_bomb_are_named() {
        assert_eq!(Link::decode("v3.AAAA"), Err(LinkError::Newer));
        assert_eq!(Link::decode(&pack(&vec![b' '; UNPACKED_BYTES + 9])), Err(LinkError::TooLarge));
    }

    #[test]
    fn a_link_needs_a_program_and_bounded_nesting() {
        assert_eq!(Link::decode(&pack(br#"{"request":{"programs":[]}}"#)), Err(LinkError::Damaged));
        assert_eq!(Link::decode(&pack(&vec![b'['; 100_000])), Err(LinkError::Damaged));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_comes_back(text in any::<String>()) {
            prop_assert_eq!(Link::decode(&link(&text).encode()), Ok(link(&text)));
        }

        #[test]
        fn a_changed_character_never_gives_another_program(
            index in any::<prop::sample::Index>(),
            replacement in any::<char>(),
        ) {
            let original = link("method m() { assert true }");
            let mut fragment = original.encode();
            let index = index.index(fragment.len());
            fragment.replace_range(index..=index, &replacement.to_string());
            prop_assert!(Link::decode(&fragment).ok().is_none_or(|link| link == original));
        }
    }
}
