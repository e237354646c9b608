//! Qualcomm's Hexagon, without its vector extension.

use super::{Family, Flags, Machine, PresetRow, fault, first_set, note, preset};
use crate::Language;
use std::ops::RangeInclusive;
use whyasm_codegen::target::{Dialect, Target};
use whyasm_ir::{Diagnostic, Function, Module};

const PRESETS: [PresetRow; 1] = [preset("hexagon", "v66", true)];

const VERSIONS: [u8; 6] = [60, 62, 65, 66, 67, 68];
const KNOWN: RangeInclusive<u8> = 60..=68;
const USUAL: u8 = 66;

/// Function attributes that change what a caller may rely on.
const CHANGING_CALLS: [&str; 3] = ["naked", "alignstack", "use-soft-float"];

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
        flags.note_unused_features(|_| false, notes);
        let written = module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| self.serves(triple));
        flags.triple = flags.triple.take().or(written.cloned());
        if flags.option("pic") == Some(true) {
            notes.push(note("whyasm makes no position-independent code for Hexagon".to_owned()));
        }
        Ok(())
    }

    fn machine(&self, flags: &Flags, function: Option<&Function>) -> Machine {
        let has_hvx = flags
            .features_of(function)
            .flat_map(|list| list.split(','))
            .any(|feature| feature.trim().starts_with("+hvx"));
        let is_musl = flags.triple.as_deref().is_some_and(|triple| triple.contains("musl"));
        Machine::Hexagon(whyasm_hexagon::Core { version: nearest(flags.cpu_of(function)), has_hvx, is_musl })
    }
}

fn version(processor: &str) -> Option<u8> {
    processor.strip_prefix("hexagonv")?.parse().ok()
}

fn nearest(processor: Option<&str>) -> u8 {
    let asked = processor.and_then(version).unwrap_or(USUAL);
    VERSIONS.into_iter().rfind(|&known| known <= asked).unwrap_or(*KNOWN.start())
}

pub(super) fn back_end(core: whyasm_hexagon::Core, function: Option<&Function>) -> Result<Box<dyn Target>, Diagnostic> {
    if let Some(name) = function.and_then(|function| first_set(function, &CHANGING_CALLS)) {
        return Err(Diagnostic::unsupported(format_args!("the attribute `{name}`")));
    }
    Ok(Box::new(whyasm_hexagon::Subtarget::new(core, function)))
}
