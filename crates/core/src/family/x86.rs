//! x86-64 on ELF systems.

use super::{Family, Flags, Machine, PresetRow, fault, first_set, note, preset};
use whyasm_codegen::target::{Dialect, Target};
use whyasm_ir::{Diagnostic, Function, Module};
use whyasm_x86::{Features, Subtarget};

/// A preset's ID is its feature.
const PRESETS: [PresetRow; 8] = [
    preset("sse2", "SSE2", true),
    preset("sse3", "SSE3", false),
    preset("ssse3", "SSSE3", false),
    preset("sse4.1", "SSE4.1", true),
    preset("sse4.2", "SSE4.2", false),
    preset("avx", "AVX", false),
    preset("avx2", "AVX2", true),
    preset("xop", "XOP", true),
];

/// Parts of a triple that mean another object format, calling convention or pointer size than Linux's.
const OTHER_SYSTEMS: [&str; 9] = ["darwin", "macos", "ios", "windows", "win32", "mingw", "cygwin", "uefi", "gnux32"];

/// Function attributes that change what a caller may rely on.
const CHANGING_CALLS: [&str; 4] = ["no_caller_saved_registers", "use-soft-float", "naked", "alignstack"];

pub(super) struct X86;

impl Family for X86 {
    fn name(&self) -> &'static str {
        "x86"
    }

    fn presets(&self) -> &'static [PresetRow] {
        &PRESETS
    }

    fn scope(&self) -> &'static str {
        "x86_64 on ELF systems"
    }

    fn serves(&self, triple: &str) -> bool {
        let is_x86_64 = ["x86_64", "x86-64", "amd64"]
            .iter()
            .any(|arch| triple.strip_prefix(arch).is_some_and(|rest| rest.is_empty() || rest.starts_with('-')));
        is_x86_64 && !OTHER_SYSTEMS.iter().any(|system| triple.contains(system))
    }

    fn knows_processor(&self, name: &str) -> bool {
        Features::of_processor(name).is_some()
    }

    fn usual_flags(&self) -> (&'static str, Option<&'static str>) {
        ("x86_64-unknown-linux-gnu", None)
    }

    fn dialect(&self) -> Dialect {
        whyasm_x86::dialect()
    }

    fn settle(&self, flags: &mut Flags, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        if let Some(id) = flags.preset {
            flags.features = Some(flags.features.iter().fold(format!("+{id}"), |own, more| format!("{own},{more}")));
        }
        if let Some(cpu) = flags.cpus(module).find(|cpu| !self.knows_processor(cpu)) {
            notes.push(note(format!("whyasm does not know the processor `{cpu}`, and takes it for plain x86-64")));
        }
        flags.note_unused_features(Features::is_known, notes);
        Ok(())
    }

    fn machine(&self, flags: &Flags, function: Option<&Function>) -> Machine {
        let start = flags.cpu_of(function).and_then(Features::of_processor).unwrap_or_default();
        Machine::X86(flags.features_of(function).fold(start, Features::changed))
    }
}

pub(super) fn describe(features: Features) -> String {
    format!("x86-64 {}", features.describe())
}

/// Refuses a function whose callers would expect other code than whyasm makes.
pub(super) fn back_end(features: Features, function: Option<&Function>) -> Result<Box<dyn Target>, Diagnostic> {
    if let Some(name) = function.and_then(|function| first_set(function, &CHANGING_CALLS)) {
        return Err(Diagnostic::unsupported(format_args!("the attribute `{name}`")));
    }
    if function.is_some() && !features.has_sse2() {
        return Err(fault("x86-64 without SSE2 is not supported".to_owned()));
    }
    let attribute = |name| function.and_then(|function| function.attribute(name));
    Ok(Box::new(Subtarget {
        features,
        keeps_frame_pointer: attribute("frame-pointer") == Some("all"),
        has_red_zone: attribute("noredzone").is_none(),
    }))
}
