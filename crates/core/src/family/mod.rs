//! The families of targets. Each says, in a file of its own, what its triples, processors and features mean.

mod amdgpu;
mod hexagon;
mod x86;

use crate::{Feature, Language};
use std::collections::BTreeMap;
use whyasm_codegen::target::{Dialect, Target, feature_items};
use whyasm_ir::{Diagnostic, DiagnosticKind, Function, Module, Symbol, SymbolKind, Type};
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
    /// The ID of the preset that is most like the processor that the flags or the module name.
    fn nearest_preset(&self, _flags: &Flags, _module: &Module) -> &'static str {
        self.presets()[0].id
    }
    /// A note, if the function's processor has vector registers that would change its code and that whyasm lacks.
    fn unused_vectors(&self, _flags: &Flags, _module: &Module, _function: &Function) -> Option<String> {
        None
    }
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

    /// The features that those lists name, each with whether it is added.
    fn feature_items<'a>(&'a self, function: Option<&'a Function>) -> impl Iterator<Item = (&'a str, bool)> {
        self.features_of(function).flat_map(feature_items)
    }

    /// The last word on a feature, if there is one.
    fn feature(&self, function: Option<&Function>, name: &str) -> Option<bool> {
        self.feature_items(function).filter(|item| item.0 == name).last().map(|item| item.1)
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

    /// Refuses a processor that whyasm lacks, or notes that the nearest takes its place.
    fn replace_processors(
        &self,
        module: &Module,
        known: &str,
        nearest: impl Fn(&str) -> Option<(String, Fit)>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let own = definitions(module)
            .filter_map(|(symbol, function)| Some((self.cpu_of(Some(function))?, Some(symbol.span))));
        let mut first = None;
        for (cpu, span) in self.cpu.as_deref().map(|cpu| (cpu, None)).into_iter().chain(own) {
            let Some((nearest, fit)) = nearest(cpu) else { continue };
            let lack = format!("there is no back end for `{cpu}`");
            let is_asked_for = span.is_none() && !self.are_from_text;
            if fit == Fit::None || fit == Fit::Close && is_asked_for {
                return Err(Diagnostic { span, ..fault(format!("{lack}; of {known}, the nearest is {nearest}")) });
            }
            first.get_or_insert_with(|| note(format!("{lack}, so this is code for the nearest, {nearest}")));
        }
        notes.extend(first);
        Ok(())
    }

    fn note_unused_features(&self, is_used: impl Fn(&str) -> bool, notes: &mut Vec<Diagnostic>) {
        let unused: Vec<&str> = self.feature_items(None).map(|item| item.0).filter(|name| !is_used(name)).collect();
        if !unused.is_empty() {
            notes.push(note(format!("whyasm makes no use of these features: {}", unused.join(", "))));
        }
    }
}

/// How well the code for one processor suits another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// It runs there as it is.
    Whole,
    /// It will do for a processor that only the text names. One that a flag asks for is not replaced.
    Close,
    None,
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
        let option =
            |(name, title, _): (&str, &str, _), is_on| Feature { name: name.into(), title: title.into(), is_on };
        match self {
            Self::X86(features) => x86::OPTIONS.map(|row| option(row, features.is(row.2))).into(),
            // It only ever refuses code there, so it is offered just to be switched off.
            Self::Hexagon(core) if core.is_position_independent => vec![option(x86::POSITION_INDEPENDENT, true)],
            _ => Vec::new(),
        }
    }

    /// The words by which `promises.table` means it.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::X86(features) if features.is(whyasm_x86::Mode::Bits32) => &["CPU", "x86", "i686"],
            Self::X86(_) => &["CPU", "x86", "x86-64"],
            Self::Amdgpu(chip) if chip.generation == whyasm_amdgpu::Generation::Gfx11 => &["AMDGPU", "gfx1100"],
            Self::Amdgpu(_) => &["AMDGPU"],
            Self::Hexagon(_) => &["CPU", "Hexagon"],
        }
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
    pub fn back_end(self, module: &Module, symbol: Option<&Symbol>) -> Result<Box<dyn Target>, Diagnostic> {
        let function = symbol.and_then(Symbol::function);
        match self {
            Self::X86(features) => Ok(Box::new(whyasm_x86::Subtarget::new(features, module, symbol)?)),
            Self::Amdgpu(chip) => amdgpu::back_end(chip, function),
            Self::Hexagon(core) => Ok(Box::new(whyasm_hexagon::Subtarget::new(core, function))),
        }
    }
}

/// Whether a function has a vector whose lanes and bits in a lane pass the test.
fn has_vector(module: &Module, function: &Function, pointer_bits: u32, test: impl Fn(u32, u32) -> bool) -> bool {
    function.has_value_of(module, |ty| match module.types[ty] {
        Type::Vector { lanes, element } => match module.types[element] {
            Type::Int(bits) => test(lanes, bits),
            Type::Float(kind) => test(lanes, kind.bits()),
            _ => test(lanes, pointer_bits),
        },
        _ => false,
    })
}

/// The functions that have a body.
pub(crate) fn definitions(module: &Module) -> impl Iterator<Item = (&Symbol, &Function)> {
    module.symbols.iter().filter_map(|symbol| match &symbol.kind {
        SymbolKind::Function(function) if function.body.is_some() => Some((symbol, function)),
        _ => None,
    })
}

pub(crate) fn fault(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Target, message)
}

pub(crate) fn note(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Note, message)
}
