//! x86 in 64 and 32 bits, on ELF systems and Darwin.

use crate::models::Model;
use crate::print;
use crate::{Emulator, Features, Mode, Subtarget};
use std::sync::LazyLock;
use whyasm_codegen::pipeline::Pipeline;
use whyasm_codegen::rewrite::Rulebook;
use whyasm_cost::FunctionCost;
use whyasm_family::{
    BackEnd, Costing, Emulation, Family, Feature, Flags, FrontEnd, Machine, Notation, PresetRow, Showcase,
};
use whyasm_family::{definitions, fault, has_vector, note, preset, processor, showcases};
use whyasm_ir::{Diagnostic, Function, Module, Symbol};
use whyasm_judge::cpu::Cpu;

/// A preset's ID is its feature, or its processor.
const PRESETS: [PresetRow; 13] = [
    preset("sse2", "SSE2", true),
    preset("sse3", "SSE3", false),
    preset("ssse3", "SSSE3", false),
    preset("sse4.1", "SSE4.1", true),
    preset("sse4.2", "SSE4.2", false),
    preset("avx", "AVX", false),
    preset("avx2", "AVX2", true),
    preset("xop", "XOP", true),
    processor("x86-64-v2", "x86-64-v2"),
    processor("x86-64-v3", "x86-64-v3"),
    processor("skylake", "Skylake"),
    processor("znver3", "Zen 3"),
    processor("bdver2", "Piledriver"),
];

/// A processor is of a preset's kind if it has that feature, and lacks this one.
const KINDS: [(&str, &str); 4] = [("sse2", "sse3"), ("sse4.1", "avx"), ("avx2", "xop"), ("xop", "avx2")];

fn fits(preset: &str, function: &Function) -> bool {
    let cpu = function.attribute("target-cpu");
    let own = || {
        cpu.and_then(Features::of_processor)
            .unwrap_or_default()
            .changed(function.attribute("target-features").unwrap_or(""))
    };
    let has = |own: Features, name: &str| crate::Feature::named(name).is_some_and(|feature| own.has(feature));
    let is_of_kind =
        |kind: &(&str, &str)| kind.0 == preset && Some(own()).is_some_and(|own| has(own, kind.0) && !has(own, kind.1));
    cpu == Some(preset) || KINDS.iter().any(is_of_kind)
}

const SHOWCASES: &[Showcase] = showcases! {
    "A pair, twice" "sse4.1" "x86.build-vector.pair-splat" "pair-splat.ll";
    "Dividing without a division" "sse2" "legalise.divide.constant" "divide.ll";
    "Addresses and folded loads" "sse2" "x86.address" "sum.ll";
    "An integer wider than a register" "sse2" "halve.add" "wide.ll";
    "One shuffle, four ways" "avx2" "x86.shuffle.look-up" "shuffle.ll";
    "A value that outlives a call" "sse2" "allocate.spill" "spill.ll";
    "More values than registers" "sse2" "allocate.spill" "pressure.ll";
    "A chain of multiplications" "sse2" "x86.mul" "product.ll";
    "Shorter than LLVM: saturating lanes" "sse2" "expand.signed-sat" "saturate.ll";
    "Faster than LLVM: darker pixels" "sse2" "x86.saturate.arithmetic" "darken.ll";
    "Faster than LLVM: a sum of bytes" "sse2" "x86.sum.distances" "byte-sum.ll";
    "A miscompile: two sums swapped" "avx2" "call.return" "swapped-sums.ll" "swapped-sums.s";
};

const OPTIONS: [(&str, &str, Mode); 5] = [
    ("32-bit", "32-bit (i686)", Mode::Bits32),
    ("darwin", "Darwin", Mode::Darwin),
    ("pic", "Position-independent", Mode::PositionIndependent),
    ("intel", "Intel syntax", Mode::IntelSyntax),
    ("bytes", "Instruction bytes", Mode::ShowsBytes),
];

const WIDE: [&str; 4] = ["x86_64", "x86_64h", "x86-64", "amd64"];
const NARROW: [&str; 5] = ["i686", "i586", "i486", "i386", "x86"];
const DARWIN: [&str; 5] = ["darwin", "macos", "ios", "tvos", "watchos"];
/// Parts of a triple that mean another object format, calling convention or pointer size.
const OTHER_SYSTEMS: [&str; 9] = ["code16", "windows", "win32", "mingw", "cygwin", "uefi", "x32", "elfiamcu", "coff"];

fn is_for(architectures: &[&str], triple: &str) -> bool {
    architectures
        .iter()
        .any(|arch| triple.strip_prefix(arch).is_some_and(|rest| rest.is_empty() || rest.starts_with('-')))
}

/// Whether the flags mean 32 bits, and whether Darwin. As in `llc`, the architecture wins over the triple's.
fn platform(flags: &Flags) -> (bool, bool) {
    let triple = flags.triple.as_deref().unwrap_or("");
    let arch = flags.arch.as_deref().unwrap_or(triple);
    (is_for(&NARROW, arch) && !is_for(&WIDE, arch), DARWIN.iter().any(|system| triple.contains(system)))
}

/// A function that does not has the module's features.
fn names_target(function: &Function) -> bool {
    ["target-cpu", "target-features"].into_iter().any(|name| function.attribute(name).is_some())
}

/// The encoder's tables are large, and a program links them only if `ENCODES`. Without them no bytes are shown.
pub struct Build<const ENCODES: bool>;
pub type X86 = Build<true>;
pub const X86: X86 = Build;
pub const X86_WITHOUT_BYTES: Build<false> = Build;

impl<const ENCODES: bool> Family for Build<ENCODES> {
    fn name(&self) -> &'static str {
        "x86"
    }

    fn presets(&self) -> &'static [PresetRow] {
        &PRESETS
    }

    fn showcases(&self) -> &'static [Showcase] {
        SHOWCASES
    }

    fn architectures(&self) -> &'static [&'static str] {
        &["x86-64", "x86"]
    }

    fn scope(&self) -> &'static str {
        "x86_64 and i686 on ELF systems and Darwin"
    }

    fn serves(&self, triple: &str) -> bool {
        (is_for(&WIDE, triple) || is_for(&NARROW, triple))
            && !OTHER_SYSTEMS.iter().any(|system| triple.contains(system))
    }

    fn knows_processor(&self, name: &str) -> bool {
        Features::of_processor(name).is_some()
    }

    fn usual_flags(&self) -> (&'static str, Option<&'static str>) {
        ("x86_64-unknown-linux-gnu", None)
    }

    fn option_flags(&self) -> &'static [(&'static str, &'static str)] {
        &[("pic", "relocation-model=pic"), ("intel", "x86-asm-syntax=intel"), ("bytes", "show-mc-encoding")]
    }

    fn shows_encodings(&self) -> bool {
        true
    }

    fn promises(&self) -> &'static str {
        include_str!("../promises.table")
    }

    fn settle(&self, flags: &mut Flags, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        flags.fits = Some(fits);
        if let Some(id) = flags.preset.filter(|id| self.knows_processor(id)) {
            flags.cpu = Some(id.to_owned());
        } else if let Some(id) = flags.preset {
            flags.features = Some(flags.features.iter().fold(format!("+{id}"), |own, more| format!("{own},{more}")));
        }
        if let Some(cpu) = flags.cpus(module).find(|cpu| !self.knows_processor(cpu)) {
            notes.push(note(format!("whyasm does not know the processor `{cpu}`, and takes it for plain x86-64")));
        }
        flags.note_unused_features(Features::is_known, notes);
        let written = module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| self.serves(triple));
        flags.triple = flags.triple.take().or(written.cloned());
        let stated = platform(flags);
        let (is_narrow, is_darwin) =
            (flags.option("32-bit").unwrap_or(stated.0), flags.option("darwin").unwrap_or(stated.1));
        if (is_narrow, is_darwin) != stated {
            let (arch, system) = (
                if is_narrow { NARROW[0] } else { WIDE[0] },
                if is_darwin { "apple-darwin" } else { "unknown-linux-gnu" },
            );
            (flags.triple, flags.arch) = (Some(format!("{arch}-{system}")), None);
        }
        if is_narrow && is_darwin && flags.option("pic") == Some(true) {
            return Err(fault("position-independent code for 32-bit Darwin is not supported".to_owned()));
        }
        let early = Features::of_processor(NARROW[0]).unwrap_or_default();
        let speaks_of_sse = |list: &str| list.contains("-sse") || early.changed(list).has_sse2();
        let is_named = flags.cpus(module).any(|cpu| cpu != "generic")
            || flags.features.as_deref().is_some_and(speaks_of_sse)
            || definitions(module).any(|(_, function)| flags.features_of(Some(function)).any(speaks_of_sse));
        if is_narrow && !is_darwin && !is_named {
            notes.push(note("no processor is named, so this is code for one with SSE2".to_owned()));
            flags.features = Some(flags.features.iter().fold("+sse2".to_owned(), |own, more| format!("{own},{more}")));
        }
        Ok(())
    }

    fn unused_vectors(&self, flags: &Flags, module: &Module, function: &Function) -> Option<String> {
        let would_differ = |lanes, bits| lanes * bits > 256 || bits == 1;
        let own = flags.cpu_of(Some(function)).and_then(Features::of_processor).unwrap_or_default();
        let features = flags.features_of(Some(function)).fold(own, Features::changed);
        (features.has_avx512() && has_vector(module, function, 64, would_differ)).then(|| {
            "whyasm makes no use of AVX-512, so long vectors are split and masks are vectors, as under AVX2".to_owned()
        })
    }

    fn machine(&self, flags: &Flags, _: &Module, function: Option<&Function>) -> Machine {
        let features = features(flags, function);
        let name = if features.is(Mode::Bits32) { "i686" } else { "x86-64" };
        let system = if features.is(Mode::Darwin) { " on Darwin" } else { "" };
        Machine {
            title: format!("{name} {}{system}", features.describe()),
            features: features.switches().map(|(name, title, is_on)| Feature::new(name, title, is_on)).collect(),
            options: OPTIONS.map(|(name, title, mode)| Feature::new(name, title, features.is(mode))).into(),
            conditions: vec!["CPU", "x86", name],
        }
    }
}

impl<const ENCODES: bool> BackEnd for Build<ENCODES> {
    fn rulebook(&self) -> &'static Result<Rulebook, String> {
        static RULEBOOK: LazyLock<Result<Rulebook, String>> =
            LazyLock::new(|| Rulebook::new::<Subtarget>(crate::dialect()));
        &RULEBOOK
    }

    fn rule_examples() -> &'static include_dir::Dir<'static> {
        &crate::RULE_EXAMPLES
    }

    fn pipeline<'a>(&self, flags: &'a Flags, module: &'a Module) -> Box<dyn Pipeline + 'a> {
        let plain = features(flags, None);
        let encoder = if ENCODES { plain.is(Mode::ShowsBytes).then_some(print::ENCODER) } else { None };
        Box::new(move |symbol: Option<&Symbol>| {
            let own = symbol.and_then(Symbol::function).filter(|function| names_target(function));
            let features = own.map_or(plain, |function| features(flags, Some(function)));
            Subtarget::new(
                features,
                Model::of(flags, symbol.and_then(Symbol::function), features),
                module,
                symbol,
                encoder,
            )
        })
    }
}

impl Emulation for X86 {
    fn emulator<'a>(
        &self,
        flags: &Flags,
        function: &Function,
        assembly: &'a str,
    ) -> Box<dyn whyasm_judge::Machine + 'a> {
        Box::new(Cpu(Emulator::new(assembly, features(flags, Some(function)))))
    }

    fn share_emulator(&self, flags: &Flags, [one, other]: [&Function; 2]) -> bool {
        features(flags, Some(one)) == features(flags, Some(other))
    }

    fn dialect(&self) -> &'static whyasm_pasted::assembly::Dialect {
        &crate::emulator::DIALECT
    }

    fn suits(&self, flags: &Flags, function: Option<&Function>, assembly: &str) -> bool {
        Emulator::new(assembly, features(flags, function)).is_suited()
    }
}

impl Costing for X86 {
    fn models(&self) -> Vec<(&'static str, &'static str)> {
        Model::ALL.map(|model| (model.name(), model.title())).into()
    }

    fn estimate(&self, flags: &Flags, module: &Module, model: Option<&str>, assembly: &str) -> Vec<FunctionCost> {
        crate::cost::estimate(flags, module, model.and_then(Model::named), assembly)
    }
}

impl FrontEnd for X86 {
    fn clang_flags(&self, flags: &Flags) -> Vec<String> {
        let (is_narrow, is_darwin) = platform(flags);
        let system = flags.triple.as_deref().and_then(|triple| Some(triple.split_once('-')?.1));
        let target = format!(
            "--target={}-{}",
            if is_narrow { NARROW[0] } else { WIDE[0] },
            system.unwrap_or("unknown-linux-gnu")
        );
        // Darwin's own usual processors have more than a preset may.
        let cpu = flags.cpu.as_deref().unwrap_or(if is_narrow { NARROW[0] } else { "x86-64" });
        let model = if flags.option("pic") == Some(true) { "-fPIC" } else { "-fno-pic" };
        [target, format!("-march={cpu}")].into_iter().chain((!is_darwin).then(|| model.to_owned())).collect()
    }
}

impl Notation for X86 {}

pub(crate) fn features(flags: &Flags, function: Option<&Function>) -> Features {
    let (is_narrow, is_darwin) = platform(flags);
    let own = flags.cpu_of(function).and_then(Features::of_processor);
    let start = own.filter(|features| is_narrow || features.has_sse2()).unwrap_or_default();
    // A chosen target may set the text's features aside, but for this one, which decides how floats are passed.
    let written = function.and_then(|function| function.attribute("target-features"));
    let start = start.with(Mode::SoftFloat, written.is_some_and(|list| list.contains("+soft-float")));
    let is_on = |system| flags.triple.as_ref().is_some_and(|triple| triple.contains(system));
    let asked = OPTIONS.iter().fold(start, |features, row| features.with(row.2, flags.option(row.0) == Some(true)));
    let features = (asked.with(Mode::Bits32, is_narrow).with(Mode::Darwin, is_darwin))
        .with(Mode::PositionIndependent, asked.is(Mode::PositionIndependent) || is_darwin && !is_narrow)
        .with(Mode::Linux, flags.triple.is_none() || is_on("linux"))
        .with(Mode::Fuchsia, is_on("fuchsia"))
        .with(Mode::OpenBsd, is_on("openbsd"));
    let features = flags.features_of(function).fold(features, Features::changed);
    // No preset passes vectors as AVX-512 does, whatever the function's own processor.
    if flags.preset.is_some() { features.changed("-avx512f") } else { features }
}
