//! The families of targets. Each says, in a file of its own, what its triples, processors and features mean.

mod amdgpu;
mod hexagon;
mod x86;

use crate::{Feature, Language};
use std::collections::BTreeMap;
use whyasm_codegen::target::{Dialect, Target};
use whyasm_ir::{Diagnostic, DiagnosticKind, Function, Module, Symbol, SymbolKind};
use whyasm_judge::cpu::Cpu;

/// The first is taken when nothing names a target.
pub(crate) static FAMILIES: [&dyn Family; 3] = [&x86::X86, &amdgpu::Amdgpu, &hexagon::Hexagon];

pub(crate) trait Family: Sync {
    fn name(&self) -> &'static str;
    fn presets(&self) -> &'static [PresetRow];
    /// The triples that it serves, in words.
    fn scope(&self) -> &'static str;
    /// Takes a triple or an architecture.
    fn serves(&self, triple: &str) -> bool;
    fn knows_processor(&self, name: &str) -> bool;
    /// The triple and the processor that `llc` must be given where nothing names them.
    fn usual_flags(&self) -> (&'static str, Option<&'static str>);
    fn dialect(&self) -> Dialect;
    /// The language that it reads beside IR.
    fn own_language(&self) -> Option<Language> {
        None
    }
    /// Fills in what the flags leave open, and notes what it sets aside.
    fn settle(&self, flags: &mut Flags, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<(), Diagnostic>;
    /// What runs a function, or else the module.
    fn machine(&self, flags: &Flags, function: Option<&Function>) -> Machine;
}

pub(crate) struct PresetRow {
    pub id: &'static str,
    pub label: &'static str,
    /// Whether the page offers it.
    pub is_offered: bool,
}

const fn preset(id: &'static str, label: &'static str, is_offered: bool) -> PresetRow {
    PresetRow { id, label, is_offered }
}

/// `llc`'s flags for the target, from the request or from a RUN line.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    /// The ID of a preset, which overrides all that the text says.
    pub preset: Option<&'static str>,
    /// They come from the text, not from the request.
    pub are_from_text: bool,
    /// The RUN line to take them from, if nothing else gives them.
    pub run_line: Option<u32>,
    pub triple: Option<String>,
    pub arch: Option<String>,
    pub cpu: Option<String>,
    pub features: Option<String>,
    pub options: BTreeMap<String, bool>,
}

impl Flags {
    pub fn option(&self, name: &str) -> Option<bool> {
        self.options.get(name).copied()
    }

    /// As in `llc`, a function's own processor wins over the flag.
    fn cpu_of<'a>(&'a self, function: Option<&'a Function>) -> Option<&'a str> {
        self.own(function, "target-cpu").filter(|cpu| !cpu.is_empty()).or(self.cpu.as_deref())
    }

    /// Lists of features, in the order they apply: as in `llc`, the flag's win over a function's own.
    fn features_of<'a>(&'a self, function: Option<&'a Function>) -> impl Iterator<Item = &'a str> {
        self.own(function, "target-features").into_iter().chain(self.features.as_deref())
    }

    fn own<'a>(&self, function: Option<&'a Function>, attribute: &str) -> Option<&'a str> {
        function.filter(|_| self.preset.is_none())?.attribute(attribute)
    }

    /// Each processor that the flags or the module's functions name.
    fn cpus<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a str> {
        self.cpu
            .as_deref()
            .into_iter()
            .chain(definitions(module).filter_map(|(_, function)| self.cpu_of(Some(function))))
    }

    fn note_unused_features(&self, is_used: impl Fn(&str) -> bool, notes: &mut Vec<Diagnostic>) {
        let names =
            self.features.iter().flat_map(|list| list.split(',')).map(|item| item.trim_start_matches(['+', '-']));
        let unused: Vec<&str> = names.filter(|name| !name.is_empty() && !is_used(name)).collect();
        if !unused.is_empty() {
            notes.push(note(format!("whyasm makes no use of these features: {}", unused.join(", "))));
        }
    }
}

/// What runs a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    X86(whyasm_x86::Features),
    Amdgpu(whyasm_amdgpu::Chip),
    Hexagon(whyasm_hexagon::Core),
}

impl Machine {
    pub fn describe(self) -> String {
        match self {
            Self::X86(features) => x86::describe(features),
            Self::Amdgpu(chip) => amdgpu::describe(chip),
            Self::Hexagon(core) => format!("Hexagon v{}", core.version),
        }
    }

    /// Those that can be switched singly.
    pub fn features(self) -> Vec<Feature> {
        let feature =
            |(name, title, is_on): (&str, &str, bool)| Feature { name: name.into(), title: title.into(), is_on };
        match self {
            Self::X86(features) => features.switches().map(feature).collect(),
            Self::Amdgpu(chip) => amdgpu::switches(chip).map(feature).into_iter().collect(),
            Self::Hexagon(_) => Vec::new(),
        }
    }

    /// The choices beside the processor that it has.
    pub fn options(self) -> Vec<Feature> {
        let Self::X86(features) = self else { return Vec::new() };
        let option = |(name, title, mode): (&str, &str, _)| Feature {
            name: name.into(),
            title: title.into(),
            is_on: features.is(mode),
        };
        x86::OPTIONS.map(option).into()
    }

    /// What runs its assembly.
    pub fn emulator(self, assembly: &str) -> Box<dyn whyasm_judge::Machine + '_> {
        match self {
            Self::X86(features) => Box::new(Cpu(whyasm_x86::Emulator::new(assembly, features))),
            Self::Amdgpu(chip) => Box::new(whyasm_amdgpu::Emulator::new(assembly, chip)),
            Self::Hexagon(_) => Box::new(Cpu(whyasm_hexagon::Emulator::new(assembly))),
        }
    }

    /// The back end for a function, or else for the module's data.
    pub fn back_end(self, function: Option<&Function>) -> Result<Box<dyn Target>, Diagnostic> {
        match self {
            Self::X86(features) => x86::back_end(features, function),
            Self::Amdgpu(chip) => amdgpu::back_end(chip, function),
            Self::Hexagon(core) => hexagon::back_end(core, function),
        }
    }
}

/// The functions that have a body.
pub(crate) fn definitions(module: &Module) -> impl Iterator<Item = (&Symbol, &Function)> {
    module.symbols.iter().filter_map(|symbol| match &symbol.kind {
        SymbolKind::Function(function) if function.body.is_some() => Some((symbol, function)),
        _ => None,
    })
}

pub(crate) fn first_set(function: &Function, attributes: &[&'static str]) -> Option<&'static str> {
    attributes.iter().copied().find(|name| function.attribute(name).is_some_and(|value| value != "false"))
}

pub(crate) fn fault(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Target, message)
}

pub(crate) fn note(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Note, message)
}
