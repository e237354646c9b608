//! AMD's GPUs.

use crate::build::pointers::flat_local_variable;
use crate::emulator::Emulator;
use crate::hardware::{Chip, Generation, System};
use crate::subtarget::Subtarget;
use crate::subtarget::abi::CODE_OBJECT_VERSIONS;
use crate::{pasted_mir, rules};
use std::collections::HashMap;
use std::sync::LazyLock;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::pipeline::Pipeline;
use whyasm_codegen::rewrite::Rulebook;
use whyasm_codegen::transcript::Transcript;
use whyasm_cost::FunctionCost;
use whyasm_family::{
    BackEnd, Costing, Emulation, Family, Feature, Fit, Flags, FrontEnd, Machine, Notation, OwnLanguage, PresetRow,
};
use whyasm_family::{Showcase, definitions, fault, note, preset, showcases};
use whyasm_ir::{Diagnostic, Function, Module, Symbol, SymbolKind};
use whyasm_pasted::Language;

/// A preset's ID is its processor.
const PRESETS: [PresetRow; 5] = [
    preset("verde", "verde", false),
    preset("tonga", "tonga", false),
    preset("gfx900", "gfx900", true),
    preset("gfx1010", "gfx1010", true),
    preset("gfx1100", "gfx1100", true),
];

const SHOWCASES: &[Showcase] = showcases! {
    "Lanes that part and meet" "gfx900" "amdgpu.branch.divergent" "divergent.ll";
    "Multiplying by a constant" "gfx900" "amdgpu.binary" "times.ll";
    "A shader's 44 scalar registers" "gfx900" "amdgpu.abi.shader-sgpr" "shader-sgprs.ll";
    "A 64-bit add whose low half is zero" "gfx900" "amdgpu.add64.const-low-zero" "low-zero.ll";
    "Shorter than LLVM: a 64-bit quotient" "gfx900" "amdgpu.divide.wide" "quotient.ll";
    "Offsets that share an anchor" "gfx1010" "amdgpu.offset.promote" "anchors.ll";
    "Anchors in machine IR" "gfx1010" "amdgpu.offset.promote" "anchors.mir";
    "Registers against waves" "gfx900" "schedule.start-early" "occupancy.ll";
};

const USUAL: Generation = Generation::Gfx9;

const SYSTEMS: [(&str, System); 3] = [("amdhsa", System::Hsa), ("amdpal", System::Pal), ("mesa3d", System::Mesa)];

const FEATURES: [&str; 4] = ["wavefrontsize32", "wavefrontsize64", "xnack", "cumode"];

const SHADERS: [&str; 7] = ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_cs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls"];

/// How the names of other processors start, and the generation that is nearest to them. The first row counts. It fits only
/// those of its own instruction set: gfx90a packs a kernel's inputs, gfx1030 has dropped instructions, and so on.
const RELATIVES: [(&[&str], Generation, Fit); 9] = [
    (&["gfx6", "tahiti", "pitcairn", "oland", "hainan"], Generation::Gfx6, Fit::Close),
    (&["gfx7", "bonaire", "kaveri", "kabini", "hawaii", "mullins"], Generation::Gfx8, Fit::None),
    (&["gfx8", "tonga", "fiji", "carrizo", "iceland", "polaris", "stoney"], Generation::Gfx8, Fit::Close),
    (&["gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90c", "gfx9-generic"], Generation::Gfx9, Fit::Close),
    (&["gfx9"], Generation::Gfx9, Fit::None),
    (&["gfx101", "gfx10-1-generic"], Generation::Gfx10, Fit::Close),
    (&["gfx10"], Generation::Gfx10, Fit::None),
    (&["gfx110", "gfx115", "gfx11-generic"], Generation::Gfx11, Fit::Close),
    (&["gfx11", "gfx12", "gfx13"], Generation::Gfx11, Fit::None),
];

pub struct Amdgpu;

impl Family for Amdgpu {
    fn name(&self) -> &'static str {
        "AMDGPU"
    }

    fn presets(&self) -> &'static [PresetRow] {
        &PRESETS
    }

    fn showcases(&self) -> &'static [Showcase] {
        SHOWCASES
    }

    fn architectures(&self) -> &'static [&'static str] {
        &["amdgcn"]
    }

    fn scope(&self) -> &'static str {
        "amdgcn"
    }

    fn serves(&self, triple: &str) -> bool {
        triple.split('-').next() == Some("amdgcn")
    }

    fn knows_processor(&self, name: &str) -> bool {
        name.starts_with("gfx") || Generation::of_processor(name).is_some() || nearest(name).0 != USUAL
    }

    fn usual_flags(&self) -> (&'static str, Option<&'static str>) {
        ("amdgcn-amd-amdhsa", Some(USUAL.processor()))
    }

    fn shows_encodings(&self) -> bool {
        false
    }

    fn promises(&self) -> &'static str {
        include_str!("../promises.table")
    }

    fn own_language(&self) -> Option<&'static OwnLanguage> {
        Some(&OwnLanguage {
            language: Language::Mir,
            pass: Some(pasted_mir::PASS),
            embedded_module: pasted_mir::embedded_module,
            refusal: "machine IR is read only for AMDGPU: choose a target such as gfx1010 if it is a GPU's, \
                      or else give the LLVM IR that it came from",
        })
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
        flags.fits = Some(|preset, function| function.attribute("target-cpu") == Some(preset));
        let lacking = |cpu: &str| {
            let (nearest, fit) = nearest(cpu);
            (nearest.processor() != cpu).then(|| (nearest.processor().to_owned(), fit))
        };
        flags.replace_processors(module, &Generation::processors().collect::<Vec<_>>().join(", "), lacking, notes)?;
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
        let mut replays = functions().filter_map(|function| flags.feature(function, "xnack"));
        let first = replays.next();
        if replays.any(|other| Some(other) != first) {
            return Err(fault("some functions ask for `+xnack` and others for `-xnack`".to_owned()));
        }
        drop(replays);
        if let Some(is_on) = first.filter(|_| flags.feature(None, "xnack").is_none()) {
            let own = if is_on { "+xnack" } else { "-xnack" };
            flags.features = Some(flags.features.take().map_or(own.to_owned(), |others| format!("{others},{own}")));
        }
        let moved = definitions(module).find_map(|(_, function)| flat_local_variable(module, function));
        let words = "local variables in address space 0, as on a CPU, are moved to private memory and reached by flat addresses";
        notes.extend(moved.map(|span| note(words.to_owned()).at(span)));
        notes.extend(module.symbols.iter().filter_map(|symbol| refuse_constructors(module, symbol)));
        match module.integer_flag("amdhsa_code_object_version") {
            Some(version) if !CODE_OBJECT_VERSIONS.contains(&version) => {
                Err(Diagnostic::unsupported(format_args!("an `amdhsa_code_object_version` of {version}")))
            }
            _ => Ok(()),
        }
    }

    fn nearest_preset(&self, flags: &Flags, module: &Module) -> &'static str {
        let refused = flags.cpus(module).find(|cpu| nearest(cpu).1 == Fit::None);
        refused.or(flags.cpus(module).next()).map_or(USUAL, |cpu| nearest(cpu).0).processor()
    }

    fn machine(&self, flags: &Flags, module: &Module, function: Option<&Function>) -> Machine {
        let Chip { generation, system, lanes, .. } = chip(flags, function);
        let is_unversioned = system == System::Hsa && module.integer_flag("amdhsa_code_object_version").is_none();
        let conditions =
            [("AMDGPU", true), ("gfx1100", generation == Generation::Gfx11), ("unversioned", is_unversioned)];
        let system = SYSTEMS.iter().find(|row| row.1 == system).map_or("no system", |row| row.0);
        let wide_waves = || Feature::new("wavefrontsize64", "Waves of 64 lanes", lanes == 64);
        Machine {
            title: format!("AMDGPU {} (wave{lanes}, {system})", generation.processor()),
            features: (generation >= Generation::Gfx10).then(wide_waves).into_iter().collect(),
            options: Vec::new(),
            conditions: conditions.into_iter().filter_map(|(word, holds)| holds.then_some(word)).collect(),
        }
    }
}

impl BackEnd for Amdgpu {
    fn rulebook(&self) -> &'static Result<Rulebook, String> {
        static RULEBOOK: LazyLock<Result<Rulebook, String>> =
            LazyLock::new(|| Rulebook::new::<Subtarget>(rules::dialect()));
        &RULEBOOK
    }

    fn rule_examples() -> &'static include_dir::Dir<'static> {
        &rules::RULE_EXAMPLES
    }

    fn pipeline<'a>(&self, flags: &'a Flags, _: &'a Module) -> Box<dyn Pipeline + 'a> {
        Box::new(|symbol: Option<&Symbol>| {
            let function = symbol.and_then(Symbol::function);
            Subtarget::new(chip(flags, function), function)
        })
    }

    fn transcribe<'a>(
        &self,
        source: &str,
        flags: &Flags,
        module: &Module,
        settings: Settings<'a>,
    ) -> Option<Transcript<'a>> {
        let functions: HashMap<&str, _> = definitions(module).map(|(symbol, found)| (&*symbol.name, found)).collect();
        Some(pasted_mir::run(source, &|name| chip(flags, functions.get(name).copied()), settings))
    }
}

impl Emulation for Amdgpu {
    fn emulator<'a>(
        &self,
        flags: &Flags,
        function: &Function,
        assembly: &'a str,
    ) -> Box<dyn whyasm_judge::Machine + 'a> {
        Box::new(Emulator::new(assembly, chip(flags, Some(function))))
    }

    fn share_emulator(&self, flags: &Flags, [one, other]: [&Function; 2]) -> bool {
        chip(flags, Some(one)) == chip(flags, Some(other))
    }

    fn dialect(&self) -> &'static whyasm_pasted::assembly::Dialect {
        &crate::emulator::DIALECT
    }

    fn suits(&self, flags: &Flags, function: Option<&Function>, assembly: &str) -> bool {
        Emulator::new(assembly, chip(flags, function)).is_suited()
    }
}

impl Costing for Amdgpu {
    fn estimate(&self, flags: &Flags, module: &Module, _: Option<&str>, assembly: &str) -> Vec<FunctionCost> {
        crate::cost::estimate(&|function| chip(flags, function), module, assembly)
    }
}

impl FrontEnd for Amdgpu {
    fn clang_flags(&self, flags: &Flags) -> Vec<String> {
        let (triple, cpu) = self.usual_flags();
        let triple = flags.triple.as_deref().unwrap_or(triple);
        let cpu = flags.preset.or(flags.cpu.as_deref()).or(cpu).unwrap_or_default();
        vec![format!("--target={triple}"), format!("-mcpu={cpu}"), "-nogpulib".to_owned(), "-fno-exceptions".to_owned()]
    }
}

impl Notation for Amdgpu {
    fn records(&self) -> &'static [(&'static str, &'static str)] {
        &[
            (".amdhsa_kernel", ".end_amdhsa_kernel"),
            (".amdgpu_metadata", ".end_amdgpu_metadata"),
            (".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"),
        ]
    }

    fn is_bookkeeping(&self, line: &str, word: &str) -> bool {
        let lists_register = line.starts_with("  - { id: ") && line.contains("class: ") || word == "registers:";
        // `s_code_end`, as a number.
        let pads_code = matches!(word, ".p2alignl" | ".fill") && line.contains(", 3214868480");
        word.starts_with(".amdhsa_") || word.starts_with(".amdgcn_") || lists_register || pads_code
    }
}

fn chip(flags: &Flags, function: Option<&Function>) -> Chip {
    let usual = Chip::new(generation(flags, function), system(flags));
    let is_newer = usual.generation >= Generation::Gfx10;
    Chip {
        lanes: lanes(flags, function).filter(|_| is_newer).unwrap_or(usual.lanes),
        replays: flags.feature(None, "xnack").filter(|_| usual.may_replay()),
        is_cu_mode: is_newer && flags.feature(function, "cumode") == Some(true),
        ..usual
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

/// As in `llc`, a name that is no GPU's is passed over.
fn nearest(processor: &str) -> (Generation, Fit) {
    let relative = || RELATIVES.iter().find(|row| row.0.iter().any(|start| processor.starts_with(start)));
    let known = Generation::of_processor(processor).map(|generation| (generation, Fit::Whole));
    let unknown = if processor.starts_with("gfx") { Fit::None } else { Fit::Close };
    known.or_else(|| relative().map(|row| (row.1, row.2))).unwrap_or((USUAL, unknown))
}

pub(crate) fn generation(flags: &Flags, function: Option<&Function>) -> Generation {
    flags.cpu_of(function).map_or(USUAL, |cpu| nearest(cpu).0)
}

fn system(flags: &Flags) -> System {
    let is_named = |name: &str| flags.triple.iter().flat_map(|triple| triple.split('-')).any(|part| part == name);
    SYSTEMS.iter().find(|system| is_named(system.0)).map_or(System::Bare, |system| system.1)
}

/// The size of wave that the features ask for last.
fn lanes(flags: &Flags, function: Option<&Function>) -> Option<u32> {
    let size = |item| match item {
        ("wavefrontsize32", true) => Some(32),
        ("wavefrontsize64", true) => Some(64),
        _ => None,
    };
    flags.feature_items(function).filter_map(size).last()
}
