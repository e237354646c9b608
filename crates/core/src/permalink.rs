//! A request, and the answer that it got, packed into the fragment of a URL.
//!
//! Links are stored by other people, so every `#v1:` link must open for good. Add fields with defaults, and never
//! rename or reuse one; a change that old links cannot follow takes a new prefix, read beside this one.

use std::fmt;

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::{GeneralPurpose, general_purpose::NO_PAD};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::{Report, Request, Scene};

const PREFIX: &str = "#v1:";
/// A few kilobytes of deflated data can stand for gigabytes.
const MAX_JSON_BYTES: usize = 16 << 20;
/// Longer assembly would make the link awkward to paste, so only its fingerprint is kept.
const MAX_ASSEMBLY_BYTES: usize = 2048;
/// Stray bits at the end mean that the link was cut, which inflating tells more exactly.
const BASE64: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// What a link holds. Unknown fields are ignored, so an older page opens a newer link as far as it can.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permalink {
    pub request: Request,
    /// The version of the engine that the link's author used.
    #[serde(default)]
    pub version: String,
    /// The assembly that the author saw, if it is short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assembly: Option<String>,
    /// Stands for that assembly if it is long.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// What the author was looking at.
    #[serde(default)]
    pub scene: Scene,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PermalinkError {
    /// The fragment is something else, such as the name of an anchor.
    NotALink,
    UnknownFormat,
    CutOff,
    Damaged,
    TooLarge,
}

impl Permalink {
    /// `report` is absent when the engine gave none: a request that crashes it is worth sharing too.
    pub fn new(request: Request, report: Option<&Report>) -> Self {
        let assembly = report.map(|report| report.assembly.as_str());
        let is_short = |assembly: &&str| assembly.len() <= MAX_ASSEMBLY_BYTES;
        Self {
            request,
            version: crate::VERSION.to_owned(),
            assembly: assembly.filter(is_short).map(str::to_owned),
            fingerprint: assembly.filter(|assembly| !is_short(assembly)).map(fingerprint),
            scene: Scene::default(),
        }
    }

    /// Whether the link's author is known to have seen other assembly than this.
    pub fn differs_from(&self, assembly: &str) -> bool {
        match (&self.assembly, &self.fingerprint) {
            (Some(shared), _) => shared != assembly,
            (None, Some(shared)) => *shared != fingerprint(assembly),
            (None, None) => false,
        }
    }

    /// The fragment, with its `#`. Refuses to make a link that would not open.
    pub fn encode(&self) -> Result<String, PermalinkError> {
        let json = serde_json::to_vec(self).expect("a permalink is plain data");
        if json.len() > MAX_JSON_BYTES {
            return Err(PermalinkError::TooLarge);
        }
        Ok(pack(&json))
    }

    /// Reads a whole URL, or its fragment from the `#` on.
    pub fn decode(link: &str) -> Result<Self, PermalinkError> {
        let payload = payload(link)?;
        // A link in a sentence is often copied with what stands after it. The checksum says whether it is whole.
        let (own, after) = payload.split_at(payload.find(|c| !is_base64(c)).unwrap_or(payload.len()));
        let json = unpack(own).map_err(|error| match error {
            PermalinkError::CutOff if goes_on(after) => PermalinkError::Damaged,
            error => error,
        })?;
        // As text, so that the page needs no second copy of each reader.
        str::from_utf8(&json).ok().and_then(|json| serde_json::from_str(json).ok()).ok_or(PermalinkError::Damaged)
    }
}

/// The zlib framing has a checksum, without which a changed character could open as other IR.
fn pack(json: &[u8]) -> String {
    format!("{PREFIX}{}", BASE64.encode(compress_to_vec_zlib(json, 6)))
}

fn payload(link: &str) -> Result<&str, PermalinkError> {
    let (_, rest) = link.split_once("#v").ok_or(PermalinkError::NotALink)?;
    let (format, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    // Some mail programs escape the colon.
    let payload = [":", "%3A", "%3a"].iter().find_map(|colon| rest.strip_prefix(colon));
    match (format, payload) {
        ("1", Some(payload)) => Ok(payload),
        ("" | "1", None) if rest.is_empty() => Err(PermalinkError::CutOff),
        ("", _) | (_, None) => Err(PermalinkError::NotALink),
        _ => Err(PermalinkError::UnknownFormat),
    }
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_".contains(c)
}

/// Whether a text holds more than punctuation, which a browser may have escaped.
fn goes_on(text: &str) -> bool {
    let mut pieces = text.split('%');
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|piece| piece.get(2..))).any(|piece| piece.contains(is_base64))
}

fn unpack(payload: &str) -> Result<Vec<u8>, PermalinkError> {
    // One character alone holds less than a byte, and base64 refuses it.
    let whole = payload.len() - usize::from(payload.len() % 4 == 1);
    let deflated = BASE64.decode(&payload.as_bytes()[..whole]).map_err(|_| PermalinkError::Damaged)?;
    decompress_to_vec_zlib_with_limit(&deflated, MAX_JSON_BYTES).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => PermalinkError::CutOff,
        TINFLStatus::HasMoreOutput => PermalinkError::TooLarge,
        _ => PermalinkError::Damaged,
    })
}

/// 64-bit FNV-1a: unlike the standard library's hashers, it is the same in every release.
pub fn fingerprint(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

impl fmt::Display for PermalinkError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotALink => f.write_str("this is not a whyasm link"),
            Self::UnknownFormat => f.write_str("this link was made by a newer whyasm"),
            Self::CutOff => f.write_str("this link is cut off: its end is missing"),
            Self::Damaged => f.write_str("this link is damaged: some of its characters have changed"),
            Self::TooLarge => write!(f, "a link holds at most {} MiB of text", MAX_JSON_BYTES >> 20),
        }
    }
}

impl std::error::Error for PermalinkError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(assembly: &str) -> Permalink {
        let request = Request {
            source: "; π ≈ 3 🦀\ndefine void @f() {\n  ret void\n}\n".to_owned(),
            target: Some("avx2".to_owned()),
            disabled_rules: vec!["a.rule".to_owned()],
            ..Request::default()
        };
        Permalink::new(request, Some(&Report { assembly: assembly.to_owned(), ..Report::default() }))
    }

    #[test]
    fn a_link_opens_as_it_was_shared() {
        let link = shared("\tretq\n");
        let fragment = link.encode().unwrap();
        let escaped = fragment.replace(':', "%3A");
        for text in [format!("https://example.org/a/{fragment}"), format!("{fragment})."), escaped, fragment] {
            assert_eq!(Permalink::decode(&text).as_ref(), Ok(&link), "{text}");
        }
    }

    #[test]
    fn what_stands_after_a_link_is_passed_over_also_when_a_browser_has_escaped_it() {
        for length in 0..4 {
            let link = shared(&"x".repeat(length));
            let fragment = link.encode().unwrap();
            for after in [">", "%3E", "%22", "'", "%60", "%3E).", "%E2%80%9D", "%22%3Ethis%3C/a%3E", "&gt;", "_", "*"] {
                assert_eq!(Permalink::decode(&format!("{fragment}{after}")).as_ref(), Ok(&link), "{after}");
            }
            assert_eq!(Permalink::decode(&format!("{}%3E", &fragment[..40])), Err(PermalinkError::CutOff));
            assert_eq!(Permalink::decode(&fragment.replacen(&fragment[40..50], "!", 1)), Err(PermalinkError::Damaged));
        }
    }

    /// Made with Python's zlib from the format's description. Never change it: links like it are out there.
    #[test]
    fn a_stored_link_still_opens() {
        let link = Permalink::decode(concat!(
            "#v1:eJxdzNEKgyAYxfFXGedaJFmb5R4lYlh-hRDaPnUMonefu93l-R_4HWB6FUoZ5kCKhWeCweOScmRyEMiWV6ovPn",
            "Gv0_lkp43ck8tGCWaAlRNGAQp_fZYO4ynwJk4-hio0UsmmGosPK_HOPvzc7ta3rdJq0df-rqnD-QVVfC79",
        ))
        .unwrap();
        assert_eq!(link.request.source, "; stored");
        assert_eq!(link.request.target.as_deref(), Some("xop"));
        assert_eq!(link.request.disabled_rules, ["a.b"]);
        assert_eq!(link.request.enabled_rules, ["c.d"]);
        assert_eq!(link.version, "0.1.0");
        assert!(!link.differs_from("foobar"));
        assert!(link.differs_from("foobaz"));
    }

    #[test]
    fn unknown_fields_are_ignored_and_absent_ones_take_defaults() {
        let link = Permalink::decode(&pack(br#"{"request":{"source":"x","later":1},"view":{"stage":2}}"#)).unwrap();
        assert_eq!(link.request, Request { source: "x".to_owned(), ..Request::default() });
        assert!(!link.differs_from("anything"));
    }

    #[test]
    fn a_view_that_a_later_page_adds_opens_as_the_usual_one() {
        let link = Permalink::decode(&pack(br#"{"request":{},"scene":{"code":"later","side":"why-not"}}"#)).unwrap();
        assert_eq!(link.scene, Scene { side: crate::SideView::WhyNot, ..Scene::default() });
    }

    #[test]
    fn long_assembly_is_kept_as_a_fingerprint() {
        let long = "\tnop\n".repeat(MAX_ASSEMBLY_BYTES);
        assert_eq!(shared(&long).assembly, None);
        for assembly in ["\tretq\n", &long] {
            assert!(!shared(assembly).differs_from(assembly));
            assert!(shared(assembly).differs_from("\tud2\n"));
        }
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let fragment = shared("\tretq\n").encode().unwrap();
        for end in "#v".len()..fragment.len() {
            assert_eq!(Permalink::decode(&fragment[..end]), Err(PermalinkError::CutOff), "cut at {end}");
        }
    }

    #[test]
    fn a_changed_character_never_opens_as_something_else() {
        let link = shared("\tretq\n");
        let fragment = link.encode().unwrap();
        for at in PREFIX.len()..fragment.len() {
            for other in ["A", "z", "é", "!"] {
                let mut changed = fragment.clone();
                changed.replace_range(at..=at, other);
                assert!(Permalink::decode(&changed).ok().is_none_or(|opened| opened == link), "{changed}");
            }
        }
    }

    #[test]
    fn other_fragments_are_told_apart() {
        for other in ["", "#", "#top", "#vectors", "#v2-notes"] {
            assert_eq!(Permalink::decode(other), Err(PermalinkError::NotALink), "{other}");
        }
        assert_eq!(Permalink::decode("#v2:abcd"), Err(PermalinkError::UnknownFormat));
        assert_eq!(Permalink::decode(&pack(b"[1, 2]")), Err(PermalinkError::Damaged));
    }

    #[test]
    fn the_size_limit_holds_both_ways() {
        let source = " ".repeat(MAX_JSON_BYTES + 1);
        assert_eq!(Permalink::decode(&pack(source.as_bytes())), Err(PermalinkError::TooLarge));
        let link = Permalink::new(Request { source, ..Request::default() }, None);
        assert_eq!(link.encode(), Err(PermalinkError::TooLarge));
    }
}
