//! Qualcomm's Hexagon, without its vector extension.

use super::{Family, Fit, Flags, Machine, PresetRow, has_vector, preset};
use crate::Language;
use whyasm_codegen::target::Dialect;
use whyasm_ir::{Diagnostic, Function, Module};

const PRESETS: [PresetRow; 1] = [preset("hexagon", "v66", true)];

const VERSIONS: [u8; 8] = [5, 55, 60, 62, 65, 66, 67, 68];
const USUAL: u8 = 66;
/// What `llc` takes `generic` for.
const GENERIC: u8 = 60;
/// The last letter of a core that lacks a slot.
const TINY: char = 't';

pub(super) struct Hexagon;

impl Family for Hexagon {
    fn name(&self) -> &'static str {
        "Hexagon"
    }

    fn presets(&self) -> &'static [PresetRow] {
        &PRESETS
    }

    fn scope(&self) -> &'static str {
        "hexagon"
    }

    fn serves(&self, triple: &str) -> bool {
        triple.split('-').next() == Some("hexagon")
    }

    fn knows_processor(&self, name: &str) -> bool {
        name.starts_with("hexagon")
    }

    fn usual_flags(&self) -> (&'static str, Option<&'static str>) {
        ("hexagon", Some("hexagonv66"))
    }

    fn dialect(&self) -> Dialect {
        whyasm_hexagon::dialect()
    }

    fn own_language(&self) -> Option<Language> {
        Some(Language::Asm)
    }

    fn settle(&self, flags: &mut Flags, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        let lacking = |cpu: &str| {
            let (asked, nearest) = (version(cpu), nearest(Some(cpu)));
            let fit = match asked {
                _ if cpu.ends_with(TINY) && self.knows_processor(cpu) => Fit::None,
                Some(asked) if asked == nearest => return None,
                Some(asked) if asked > nearest => Fit::Whole,
                // A name that is no core's is passed over.
                None if !self.knows_processor(cpu) => Fit::Close,
                _ => Fit::None,
            };
            Some((format!("hexagonv{nearest}"), fit))
        };
        let known = format!("hexagonv{} to hexagonv{}", VERSIONS[0], VERSIONS[VERSIONS.len() - 1]);
        flags.replace_processors(module, &known, lacking, notes)?;
        flags.note_unused_features(|name| name == "memops", notes);
        let written = module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| self.serves(triple));
        flags.triple = flags.triple.take().or(written.cloned());
        Ok(())
    }

    fn unused_vectors(&self, flags: &Flags, module: &Module, function: &Function) -> Option<String> {
        // Anything shorter than half of a register is left to the scalar core anyway.
        let least = if flags.feature(Some(function), "hvx-length128b") == Some(true) { 512 } else { 256 };
        (has_hvx(flags, Some(function)) && has_vector(module, function, 32, |lanes, bits| lanes * bits >= least))
            .then(|| "whyasm makes no use of HVX, so long vectors are split for the scalar core".to_owned())
    }

    fn machine(&self, flags: &Flags, function: Option<&Function>) -> Machine {
        Machine::Hexagon(whyasm_hexagon::Core {
            version: nearest(flags.cpu_of(function)),
            has_hvx: has_hvx(flags, function),
            is_musl: flags.triple.as_deref().is_some_and(|triple| triple.contains("musl")),
            has_memops: flags.feature(function, "memops") != Some(false),
            is_position_independent: flags.option("pic") == Some(true),
        })
    }
}

/// Any of its versions or lengths adds it, and only its own name takes it away.
fn has_hvx(flags: &Flags, function: Option<&Function>) -> bool {
    let concerns = |&(name, is_added): &(&str, bool)| if is_added { name.starts_with("hvx") } else { name == "hvx" };
    flags.feature_items(function).filter(concerns).last().is_some_and(|item| item.1)
}

fn version(processor: &str) -> Option<u8> {
    match processor {
        "generic" => Some(GENERIC),
        _ => processor.strip_prefix("hexagonv")?.trim_end_matches(TINY).parse().ok(),
    }
}

fn nearest(processor: Option<&str>) -> u8 {
    let asked = processor.and_then(version).unwrap_or(USUAL);
    VERSIONS.into_iter().rfind(|&known| known <= asked).unwrap_or(VERSIONS[0])
}
