//! Qualcomm's Hexagon, without its vector extension.

pub(crate) mod disassembly;
mod notation;
mod repertoire;

use crate::{Core, Emulator, Subtarget, pasted};
use std::sync::LazyLock;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::pipeline::Pipeline;
use whyasm_codegen::rewrite::Rulebook;
use whyasm_codegen::transcript::Transcript;
use whyasm_cost::FunctionCost;
use whyasm_family::{
    BackEnd, Costing, Emulation, Family, Feature, Fit, Flags, FrontEnd, Machine, OwnLanguage, PresetRow,
};
use whyasm_family::{Showcase, has_vector, preset, showcases};
use whyasm_ir::{Diagnostic, Function, Module, Symbol};
use whyasm_judge::cpu::Cpu;
use whyasm_pasted::{Language, Rewritten};

const PRESETS: [PresetRow; 1] = [preset("hexagon", "v66", true)];

const SHOWCASES: &[Showcase] = showcases! {
    "Packets and a duplex" "hexagon" "hexagon.duplex.form" "duplex.ll";
    "Duplexes in assembly" "hexagon" "hexagon.duplex.form" "duplex.s";
    "Shorter than LLVM: one packet, not four" "hexagon" "hexagon.saturate" "dsp-saturate.ll";
    "Faster than LLVM: blended pixels" "hexagon" "hexagon.vector.mean.rounded" "blend.ll";
    "A miscompile: a count not masked" "hexagon" "call.return" "funnel.ll" "funnel.s";
};

pub(crate) const VERSIONS: [u8; 8] = [5, 55, 60, 62, 65, 66, 67, 68];
const USUAL: u8 = 66;
/// What `llc` takes `generic` for.
const GENERIC: u8 = 60;
/// The last letter of a core that lacks a slot.
const TINY: char = 't';

pub struct Hexagon;

impl Family for Hexagon {
    fn name(&self) -> &'static str {
        "Hexagon"
    }

    fn presets(&self) -> &'static [PresetRow] {
        &PRESETS
    }

    fn showcases(&self) -> &'static [Showcase] {
        SHOWCASES
    }

    fn architectures(&self) -> &'static [&'static str] {
        &["hexagon"]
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

    fn processor_of_flag(&self, flag: &str) -> Option<String> {
        let version = flag.strip_prefix("mv").filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))?;
        Some(format!("hexagonv{version}"))
    }

    fn usual_flags(&self) -> (&'static str, Option<&'static str>) {
        ("hexagon", Some("hexagonv66"))
    }

    fn option_flags(&self) -> &'static [(&'static str, &'static str)] {
        &[("pic", "relocation-model=pic")]
    }

    fn shows_encodings(&self) -> bool {
        true
    }

    fn promises(&self) -> &'static str {
        include_str!("../../promises.table")
    }

    fn own_language(&self) -> Option<&'static OwnLanguage> {
        Some(&OwnLanguage {
            language: Language::Asm,
            pass: None,
            embedded_module: |_| None,
            refusal: "assembly is read only for Hexagon: choose that target",
        })
    }

    fn of_disassembly(&self, text: &str) -> Option<Rewritten> {
        disassembly::packets(text)
    }

    fn settle(&self, flags: &mut Flags, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        flags.fits = Some(|_, function| {
            let has_hvx = function.attribute("target-features").is_some_and(|list| list.contains("+hvx"));
            function.attribute("target-cpu") == Hexagon.usual_flags().1 && !has_hvx
        });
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

    fn machine(&self, flags: &Flags, _: &Module, function: Option<&Function>) -> Machine {
        let core = core(flags, function);
        // It only ever refuses code here, so it is offered just to be switched off.
        let pic = core.is_position_independent.then(|| Feature::new("pic", "Position-independent", true));
        Machine {
            title: format!("Hexagon v{}", core.version),
            features: Vec::new(),
            options: pic.into_iter().collect(),
            conditions: vec!["CPU", "Hexagon"],
        }
    }
}

impl FrontEnd for Hexagon {
    fn clang_flags(&self, flags: &Flags) -> Vec<String> {
        let target = format!("--target={}", flags.triple.as_deref().unwrap_or(self.usual_flags().0));
        let cpu = format!("-mcpu=hexagonv{}", core(flags, None).version);
        // Clang would ask for a frame in every function, which hides the few packets that a short one is about.
        [target, cpu]
            .into_iter()
            .chain(["-fno-pic", "-fomit-frame-pointer", "-fno-exceptions"].map(str::to_owned))
            .collect()
    }
}

impl BackEnd for Hexagon {
    fn rulebook(&self) -> &'static Result<Rulebook, String> {
        static RULEBOOK: LazyLock<Result<Rulebook, String>> =
            LazyLock::new(|| Rulebook::new::<Subtarget>(crate::dialect()));
        &RULEBOOK
    }

    fn rule_examples() -> &'static include_dir::Dir<'static> {
        &crate::RULE_EXAMPLES
    }

    fn pipeline<'a>(&self, flags: &'a Flags, _: &'a Module) -> Box<dyn Pipeline + 'a> {
        Box::new(|symbol: Option<&Symbol>| {
            let function = symbol.and_then(Symbol::function);
            Ok(Subtarget::new(core(flags, function), function))
        })
    }

    fn transcribe<'a>(
        &self,
        source: &str,
        flags: &Flags,
        _: &Module,
        settings: Settings<'a>,
    ) -> Option<Transcript<'a>> {
        Some(pasted::run(source, core(flags, None).version, settings))
    }
}

impl Emulation for Hexagon {
    fn emulator<'a>(&self, flags: &Flags, _: &Function, assembly: &'a str) -> Box<dyn whyasm_judge::Machine + 'a> {
        Box::new(Cpu(Emulator::new(assembly).under_musl(core(flags, None).is_musl)))
    }

    fn share_emulator(&self, _: &Flags, _: [&Function; 2]) -> bool {
        true
    }

    fn dialect(&self) -> &'static whyasm_pasted::assembly::Dialect {
        &crate::emulator::DIALECT
    }
}

impl Costing for Hexagon {
    fn estimate(&self, _: &Flags, module: &Module, _: Option<&str>, assembly: &str) -> Vec<FunctionCost> {
        crate::cost::estimate(module, assembly)
    }
}

fn core(flags: &Flags, function: Option<&Function>) -> Core {
    Core {
        version: nearest(flags.cpu_of(function)),
        has_hvx: has_hvx(flags, function),
        is_musl: flags.triple.as_deref().is_some_and(|triple| triple.contains("musl")),
        has_memops: flags.feature(function, "memops") != Some(false),
        is_position_independent: flags.option("pic") == Some(true),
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
