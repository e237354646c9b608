//! What a family of targets tells the rest of whyasm. A family is a crate with one type that has the seven traits here.
//!
//! They are seven so that a program links only those that it calls: the page knows every family's [`Notation`] and
//! nothing else, and the engine that it starts on has every [`Family`], but one [`BackEnd`] and no [`Emulation`],
//! [`Costing`], [`FrontEnd`] or [`Repertoire`].

mod extents;
mod flags;
mod module;
mod offers;
mod repertoire;

pub use extents::{ABSENT, Extent, NAMELESS, extents};
pub use flags::{Fit, Flags};
pub use module::{definitions, definitions_in_order, fault, has_vector, note};
pub use offers::{Feature, Machine, OwnLanguage, PresetRow, Showcase, preset, processor};
pub use repertoire::{Maker, Mnemonic, Repertoire};

use whyasm_codegen::journal::Settings;
use whyasm_codegen::pipeline::Pipeline;
use whyasm_codegen::rewrite::Rulebook;
use whyasm_codegen::transcript::Transcript;
use whyasm_cost::FunctionCost;
use whyasm_ir::{Diagnostic, Function, Module};
use whyasm_pasted::Rewritten;
use whyasm_pasted::assembly::Dialect;

/// What its triples, processors and features mean.
pub trait Family: Sync {
    fn name(&self) -> &'static str;
    fn presets(&self) -> &'static [PresetRow];
    fn showcases(&self) -> &'static [Showcase];
    /// What `-march` takes.
    fn architectures(&self) -> &'static [&'static str];
    /// The triples that it serves, in words.
    fn scope(&self) -> &'static str;
    /// Takes a triple or an architecture.
    fn serves(&self, triple: &str) -> bool;
    fn knows_processor(&self, name: &str) -> bool;
    /// The processor that a flag other than `-mcpu` chooses. The flag comes without its dash.
    fn processor_of_flag(&self, _flag: &str) -> Option<String> {
        None
    }
    /// The triple and the processor that `llc` must be given where nothing names them.
    fn usual_flags(&self) -> (&'static str, Option<&'static str>);
    /// Those of its options that a flag of `llc` turns on, each with that flag.
    fn option_flags(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
    /// Whether its assembly can show the bytes of instructions.
    fn shows_encodings(&self) -> bool;
    /// Its rows of the table of promises. They come before those that all families share.
    fn promises(&self) -> &'static str;
    /// The language that it reads beside IR.
    fn own_language(&self) -> Option<&'static OwnLanguage> {
        None
    }
    /// Its own language, if the text holds a disassembler's listing of it.
    fn of_disassembly(&self, _text: &str) -> Option<Rewritten> {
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
    fn machine(&self, flags: &Flags, module: &Module, function: Option<&Function>) -> Machine;
}

/// What makes its code. The flags are settled.
pub trait BackEnd: Family {
    /// Reading the rules costs more than lowering a small module, so it is done once.
    fn rulebook(&self) -> &'static Result<Rulebook, String>;
    /// An example of each of its rules. It is apart from the rest, as only a reader of the rules wants it.
    fn rule_examples() -> &'static include_dir::Dir<'static>
    where
        Self: Sized;
    fn pipeline<'a>(&self, flags: &'a Flags, module: &'a Module) -> Box<dyn Pipeline + 'a>;
    /// What it makes of a text in its own language, if it has one. `module` is the IR within that text.
    fn transcribe<'a>(
        &self,
        _source: &str,
        _flags: &Flags,
        _module: &Module,
        _settings: Settings<'a>,
    ) -> Option<Transcript<'a>> {
        None
    }
}

/// What runs its code. The flags are settled.
pub trait Emulation: Family {
    /// It is the processor of that function.
    fn emulator<'a>(
        &self,
        flags: &Flags,
        function: &Function,
        assembly: &'a str,
    ) -> Box<dyn whyasm_judge::Machine + 'a>;
    /// Whether one function's emulator serves for the other.
    fn share_emulator(&self, flags: &Flags, functions: [&Function; 2]) -> bool;
    fn dialect(&self) -> &'static Dialect;
    /// Whether some code may be meant for this processor. It chooses among the versions that a test has.
    fn suits(&self, _flags: &Flags, _function: Option<&Function>, _assembly: &str) -> bool {
        true
    }
}

/// What estimates the cost of its code. The flags are settled.
pub trait Costing: Family {
    /// The names and titles of the processors to choose from. There are none if the target tells.
    fn models(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }
    /// Of each function that the module defines, or if there is none, of each that the assembly seems to have.
    fn estimate(&self, flags: &Flags, module: &Module, model: Option<&str>, assembly: &str) -> Vec<FunctionCost>;
}

/// How clang is asked for IR that suits it. The flags are settled.
pub trait FrontEnd: Family {
    /// Those for the triple, the processor and the system. Features are the same for every family.
    fn clang_flags(&self, flags: &Flags) -> Vec<String>;
}

/// How its assembly looks, where that differs from the others'.
pub trait Notation: Sync {
    /// If assembly is its own language, whether a line starts as only an instruction of that does.
    fn is_own_assembly(&self, _line: &str) -> bool {
        false
    }
    /// The first and the last word of each kind of block that tells a loader about the code.
    fn records(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
    /// Whether a line, which starts with this word, says nothing to a reader of the code.
    fn is_bookkeeping(&self, _line: &str, _word: &str) -> bool {
        false
    }
}
