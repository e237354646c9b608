//! AMD's GPUs.

use super::{Family, Flags, Machine, PresetRow, definitions, fault, note, preset};
use crate::Language;
use whyasm_amdgpu::{CODE_OBJECT_VERSIONS, Chip, Generation, Subtarget, System};
use whyasm_codegen::target::{Dialect, Target};
use whyasm_ir::{Diagnostic, Function, Module, Symbol, SymbolKind};

/// A preset's ID is its processor.
const PRESETS: [PresetRow; 5] = [
    preset("verde", "verde", false),
    preset("tonga", "tonga", false),
    preset("gfx900", "gfx900", true),
    preset("gfx1010", "gfx1010", true),
    preset("gfx1100", "gfx1100", true),
];

const USUAL: Generation = Generation::Gfx9;

const SYSTEMS: [(&str, System); 3] = [("amdhsa", System::Hsa), ("amdpal", System::Pal), ("mesa3d", System::Mesa)];

const FEATURES: [&str; 4] = ["wavefrontsize32", "wavefrontsize64", "xnack", "cumode"];

const SHADERS: [&str; 7] = ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_cs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls"];

/// How the names of other processors start, by the generation that is nearest to them.
const RELATIVES: [(Generation, &[&str]); 5] = [
    (Generation::Gfx6, &["gfx6", "tahiti", "pitcairn", "oland", "hainan"]),
    (Generation::Gfx8, &["gfx7", "bonaire", "kaveri", "kabini", "hawaii", "mullins"]),
    (Generation::Gfx8, &["gfx8", "tonga", "fiji", "carrizo", "iceland", "polaris", "stoney"]),
    (Generation::Gfx10, &["gfx10"]),
    (Generation::Gfx11, &["gfx11", "gfx12", "gfx13"]),
];

pub(super) struct Amdgpu;

impl Family for Amdgpu {
    fn name(&self) -> &'static str {
        "AMDGPU"
    }

    fn presets(&self) -> &'static [PresetRow] {
        &PRESETS
    }

    fn scope(&self) -> &'static str {
        "amdgcn"
    }

    fn serves(&self, triple: &str) -> bool {
        triple.split('-').next() == Some("amdgcn")
    }

    fn knows_processor(&self, name: &str) -> bool {
        name.starts_with("gfx") || Generation::of_processor(name).is_some() || nearest(name) != USUAL
    }

    fn usual_flags(&self) -> (&'static str, Option<&'static str>) {
        ("amdgcn-amd-amdhsa", Some(USUAL.processor()))
    }

    fn dialect(&self) -> Dialect {
        whyasm_amdgpu::dialect()
    }

    fn own_language(&self) -> Option<Language> {
        Some(Language::Mir)
    }

    fn settle(&self, flags: &mut Flags, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        let written = module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| self.serves(triple));
        flags.triple = flags.triple.take().or(written.cloned());
        if flags.triple.is_none() && flags.arch.is_none() || flags.preset.is_some() && system(flags) == System::Bare {
            let is_shader =
                |function: &Function| SHADERS.contains(&function.signature.convention.as_deref().unwrap_or_default());
            let has_shaders = definitions(module).any(|(_, function)| is_shader(function));
            flags.triple = Some(if has_shaders { "amdgcn-amd-amdpal" } else { "amdgcn-amd-amdhsa" }.to_owned());
        }
        if let Some(cpu) = flags.cpus(module).find(|cpu| Generation::of_processor(cpu).is_none()) {
            let nearest = nearest(cpu).processor();
            // Processors differ in their encodings and hazards, so one that is asked for is never replaced.
            if !flags.are_from_text && flags.cpu.as_deref() == Some(cpu) {
                let known = Generation::processors().collect::<Vec<_>>().join(", ");
                return Err(fault(format!("there is no back end for `{cpu}`; of {known}, the nearest is {nearest}")));
            }
            notes.push(note(format!("there is no back end for `{cpu}`, so this is code for the nearest, {nearest}")));
        }
        let cpu = flags.preset.or(flags.cpus(module).next()).map(str::to_owned);
        flags.cpu = cpu;
        if flags.cpu.is_none() {
            notes.push(note(format!("no processor is named, so this is code for {}", USUAL.processor())));
        }
        let functions = || definitions(module).map(|(_, function)| Some(function)).chain([None]);
        let narrow =
            |&function: &_| generation(flags, function) < Generation::Gfx10 && lanes(flags, function) == Some(32);
        if let Some(function) = functions().find(narrow) {
            return Err(fault(format!("a wave of {} has 64 lanes, never 32", generation(flags, function).processor())));
        }
        flags.note_unused_features(|name| FEATURES.contains(&name), notes);

        // The file as a whole says whether page faults are replayed.
        let mut replays = functions().filter_map(|function| feature(flags, function, "xnack"));
        let first = replays.next();
        if replays.any(|other| Some(other) != first) {
            return Err(fault("some functions ask for `+xnack` and others for `-xnack`".to_owned()));
        }
        drop(replays);
        if let Some(is_on) = first.filter(|_| feature(flags, None, "xnack").is_none()) {
            let own = if is_on { "+xnack" } else { "-xnack" };
            flags.features = Some(flags.features.take().map_or(own.to_owned(), |others| format!("{others},{own}")));
        }
        notes.extend(module.symbols.iter().filter_map(|symbol| refuse_constructors(module, symbol)));
        match module.integer_flag("amdhsa_code_object_version") {
            Some(version) if !CODE_OBJECT_VERSIONS.contains(&version) => {
                Err(Diagnostic::unsupported(format_args!("an `amdhsa_code_object_version` of {version}")))
            }
            _ => Ok(()),
        }
    }

    fn machine(&self, flags: &Flags, function: Option<&Function>) -> Machine {
        let usual = Chip::new(generation(flags, function), system(flags));
        let is_newer = usual.generation >= Generation::Gfx10;
        Machine::Amdgpu(Chip {
            lanes: lanes(flags, function).filter(|_| is_newer).unwrap_or(usual.lanes),
            replays: feature(flags, None, "xnack").filter(|_| usual.may_replay()),
            is_cu_mode: is_newer && feature(flags, function, "cumode") == Some(true),
            ..usual
        })
    }
}

/// A GPU's loader runs no such list. It runs a kernel of a special kind, which `opt` can write.
fn refuse_constructors(module: &Module, symbol: &Symbol) -> Option<Diagnostic> {
    let kind = [("llvm.global_ctors", "device-init"), ("llvm.global_dtors", "device-fini")];
    let (list, kind) = kind.into_iter().find(|kind| kind.0 == symbol.name)?;
    let SymbolKind::Variable { initializer: Some(value), .. } = symbol.kind else { return None };
    let has_members = !module.members(value).is_empty();
    let is_run = definitions(module).any(|(_, function)| function.attribute(kind).is_some());
    let what = format!("`{list}` without the `{kind}` kernel that `opt -passes=amdgpu-lower-ctor-dtor` adds");
    (has_members && !is_run).then(|| Diagnostic::unsupported(what).at(symbol.span))
}

/// Whether the features turn this one on or off, if they name it.
fn feature(flags: &Flags, function: Option<&Function>, name: &str) -> Option<bool> {
    let items = flags.features_of(function).flat_map(|list| list.split(',')).map(str::trim);
    items.filter(|item| item.trim_start_matches(['+', '-']) == name).last().map(|item| !item.starts_with('-'))
}

fn nearest(processor: &str) -> Generation {
    let relative = || RELATIVES.iter().find(|(_, starts)| starts.iter().any(|start| processor.starts_with(start)));
    Generation::of_processor(processor).or_else(|| Some(relative()?.0)).unwrap_or(USUAL)
}

fn generation(flags: &Flags, function: Option<&Function>) -> Generation {
    flags.cpu_of(function).map_or(USUAL, nearest)
}

fn system(flags: &Flags) -> System {
    let is_named = |name: &str| flags.triple.iter().flat_map(|triple| triple.split('-')).any(|part| part == name);
    SYSTEMS.iter().find(|system| is_named(system.0)).map_or(System::Bare, |system| system.1)
}

/// The size of wave that the features ask for last.
fn lanes(flags: &Flags, function: Option<&Function>) -> Option<u32> {
    let size = |feature: &str| match feature.trim().trim_start_matches('+') {
        "wavefrontsize32" => Some(32),
        "wavefrontsize64" => Some(64),
        _ => None,
    };
    flags.features_of(function).flat_map(|list| list.split(',')).filter_map(size).last()
}

/// The name, title and state of the one feature that there is a choice of.
pub(super) fn switches(chip: Chip) -> Option<(&'static str, &'static str, bool)> {
    (chip.generation >= Generation::Gfx10).then_some(("wavefrontsize64", "Waves of 64 lanes", chip.lanes == 64))
}

pub(super) fn describe(chip: Chip) -> String {
    let system = SYSTEMS.iter().find(|system| system.1 == chip.system).map_or("no system", |system| system.0);
    format!("AMDGPU {} (wave{}, {system})", chip.generation.processor(), chip.lanes)
}

pub(super) fn back_end(chip: Chip, function: Option<&Function>) -> Result<Box<dyn Target>, Diagnostic> {
    Ok(Box::new(Subtarget::new(chip, function)?))
}
