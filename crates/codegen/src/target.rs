//! What the shared passes ask of a target.

use crate::abi::Convention;
use crate::emit::Emitter;
use crate::listing::Listing;
use crate::mir;
use crate::rewrite::{Lowering, RuleFunction};
use whyasm_ir::DataLayout;
use whyasm_rules::{NodeId, Op, OpInfo, PassRule, Ty};

/// What a family of targets adds to the rule language.
pub struct Dialect {
    /// Numbered from [`FIRST_INSTRUCTION`](crate::graph::op::FIRST_INSTRUCTION).
    pub instructions: Vec<OpInfo>,
    /// Families of words, such as features and condition codes.
    pub words: Vec<(&'static str, Vec<&'static str>)>,
    pub functions: Vec<RuleFunction>,
    pub pass_rules: Vec<&'static PassRule>,
    /// Names and texts. These rules are tried before the shared ones.
    pub rule_files: Vec<(&'static str, &'static str)>,
}

/// The types that a target keeps in registers. Legalising turns all others into these.
#[derive(Clone, Copy, Debug)]
pub struct RegisterTypes {
    /// Integers of a power of two between these widths, and `i1`.
    pub int_bits: (u32, u32),
    /// Vectors of a power of two between these sizes, with such lanes. `(0, 0)` keeps every lane on its own.
    pub vector_bits: (u32, u32),
    pub float_bits: &'static [u32],
}

/// What the scheduler must know of an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub writes_flags: bool,
    /// It is part of the instructions that use it, as an address is.
    pub is_operand: bool,
    /// It overwrites its first operand.
    pub overwrites: bool,
}

/// One subtarget.
pub trait Target {
    fn data_layout(&self) -> &DataLayout;
    fn register_types(&self) -> RegisterTypes;
    /// A bit for each of the dialect's features that it has.
    fn features(&self) -> u64;
    /// The feature that an instruction of this type needs, if any, and whether this subtarget has it.
    fn requirement(&self, instruction: Op, ty: Ty) -> Option<(&'static str, bool)>;
    fn supports_address_space(&self, space: u32) -> bool;
    /// The convention of this name; absent for the C convention.
    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention>;
    /// What starts a comment in its assembly.
    fn comment_mark(&self) -> &'static str;

    /// Selects what takes a search rather than a pattern. It is asked when no written rule has fired.
    fn select(&self, cx: &mut Lowering, node: NodeId) -> Option<NodeId>;
    /// Its own passes on the selected graph.
    fn refine(&self, cx: &mut Lowering);
    /// How an explanation writes a node that is part of an instruction, such as an address; absent for any other.
    fn describe_operand(&self, cx: &Lowering, node: NodeId) -> Option<String>;
    fn traits(&self, instruction: Op) -> Traits;
    /// Appends the machine IR for an instruction, a call or a return.
    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String>;
    fn register_class(&self, ty: Ty) -> mir::VRegInfo;
    fn register_name(&self, reg: mir::Reg) -> String;
    fn register_file(&self, function: &mir::Function) -> mir::RegisterFile;
    /// Lays out the frame and makes the last changes to the allocated code.
    fn finish(&self, cx: &mut Lowering, function: &mut mir::Function);
    /// Prints the blocks of a function.
    fn print(&self, cx: &mut Lowering, function: &mir::Function, listing: &mut Listing);
}
