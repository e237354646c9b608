//! Qualcomm's Hexagon, without its vector extension.

use super::{Family, Flags, Machine, PresetRow, fault, has_vector, note, preset};
use crate::Language;
use std::ops::RangeInclusive;
use whyasm_codegen::target::Dialect;
use whyasm_ir::{Diagnostic, Function, Module};

const PRESETS: [PresetRow; 1] = [preset("hexagon", "v66", true)];

const VERSIONS: [u8; 6] = [60, 62, 65, 66, 67, 68];
const KNOWN: RangeInclusive<u8> = 60..=68;
const USUAL: u8 = 66;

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
        if let Some(cpu) =
            flags.cpus(module).find(|cpu| version(cpu).is_none_or(|version| !VERSIONS.contains(&version)))
        {
            let nearest = nearest(Some(cpu));
            // A later core runs an earlier one's code, but not the other way round.
            if !flags.are_from_text
                && flags.cpu.as_deref() == Some(cpu)
                && version(cpu).is_none_or(|version| version < nearest)
            {
                let (first, last) = KNOWN.into_inner();
                return Err(fault(format!(
                    "there is no back end for `{cpu}`; whyasm knows hexagonv{first} to hexagonv{last}"
                )));
            }
            notes.push(note(format!(
                "there is no back end for `{cpu}`, so this is code for the nearest, hexagonv{nearest}"
            )));
        }
        flags.note_unused_features(|name| name == "memops", notes);
        let written = module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| self.serves(triple));
        flags.triple = flags.triple.take().or(written.cloned());
        Ok(())
    }

    fn unused_vectors(&self, flags: &Flags, module: &Module, function: &Function) -> Option<String> {
        // Anything shorter than half of a register is left to the scalar core anyway.
        let least = if has_feature(flags, Some(function), "hvx-length128b") == Some(true) { 512 } else { 256 };
        let has_hvx = has_feature(flags, Some(function), "hvx") == Some(true);
        (has_hvx && has_vector(module, function, 32, |lanes, bits| lanes * bits >= least))
            .then(|| "whyasm makes no use of HVX, so long vectors are split for the scalar core".to_owned())
    }

    fn machine(&self, flags: &Flags, function: Option<&Function>) -> Machine {
        Machine::Hexagon(whyasm_hexagon::Core {
            version: nearest(flags.cpu_of(function)),
            has_hvx: has_feature(flags, function, "hvx") == Some(true),
            is_musl: flags.triple.as_deref().is_some_and(|triple| triple.contains("musl")),
            has_memops: has_feature(flags, function, "memops") != Some(false),
            is_position_independent: flags.option("pic") == Some(true),
        })
    }
}

/// The last word on the features that start so. To take one away needs its whole name.
fn has_feature(flags: &Flags, function: Option<&Function>, start: &str) -> Option<bool> {
    let word = |feature: &str| match feature.trim().split_at_checked(1)? {
        ("+", name) => name.starts_with(start).then_some(true),
        (_, name) => (name == start).then_some(false),
    };
    flags.features_of(function).flat_map(|list| list.split(',')).filter_map(word).last()
}

fn version(processor: &str) -> Option<u8> {
    processor.strip_prefix("hexagonv")?.parse().ok()
}

fn nearest(processor: Option<&str>) -> u8 {
    let asked = processor.and_then(version).unwrap_or(USUAL);
    VERSIONS.into_iter().rfind(|&known| known <= asked).unwrap_or(*KNOWN.start())
}
