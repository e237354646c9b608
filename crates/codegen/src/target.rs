//! What the shared passes ask of a target.

use crate::abi::{Convention, Field, Part, VariadicList};
use crate::allocated::Instruction;
use crate::build::Input;
use crate::context::Context;
use crate::emit::Emitter;
use crate::graph::{Access, Atomic, Graph};
use crate::listing::Listing;
use crate::mir;
use crate::pictures::MovedByte;
use crate::pipeline::{Pass, Printed};
use crate::rewrite::{Builder, RuleFunction};
use crate::symbols::Format;
use crate::view::View;
use whyasm_ir::{Body, DataLayout, Diagnostic, Module, Symbol};
use whyasm_rules::{NodeId, Op, OpInfo, PassRule, Ty};

/// The names in a list such as `+avx2,-fma`, each with whether it is added.
pub fn feature_items(list: &str) -> impl DoubleEndedIterator<Item = (&str, bool)> {
    let items = list.split(',').map(str::trim);
    items.map(|item| (item.trim_start_matches(['+', '-']), !item.starts_with('-'))).filter(|item| !item.0.is_empty())
}

/// What a family of targets adds to the rule language.
pub struct Dialect {
    /// Numbered from [`FIRST_INSTRUCTION`](crate::graph::op::FIRST_INSTRUCTION).
    pub instructions: Vec<OpInfo>,
    /// Families of words, such as features and condition codes.
    pub words: Vec<(&'static str, Vec<&'static str>)>,
    pub pass_rules: Vec<&'static PassRule>,
    /// Names and texts. These rules are tried before the shared ones.
    pub rule_files: Vec<(&'static str, &'static str)>,
}

/// The types that a target keeps in registers. Legalising turns all others into these.
#[derive(Clone, Copy, Debug)]
pub struct RegisterTypes {
    /// Integers of a power of two between these widths, and `i1`.
    pub int_bits: (u32, u32),
    /// What a narrow integer is promoted to, at least.
    pub promoted_bits: u32,
    /// The width of one register. A wider integer that is legal lives in a pair.
    pub word_bits: u32,
    /// Vectors of a power of two between these sizes.
    pub vector_bits: (u32, u32),
    /// If there is only one width of lane, any other vector is its lanes, each on its own.
    pub only_lane_bits: Option<u32>,
    pub float_bits: &'static [u32],
}

/// Where the shared passes have a choice.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    pub makes_calls: bool,
    /// Without a library of runtime functions, copies and long divisions become loops.
    pub has_runtime: bool,
    /// The widest integers that the library divides, and converts to and from floats.
    pub runtime_bits: u32,
    /// The last move of a copy may overlap the one before, since it need not be aligned.
    pub overlaps_moves: bool,
    /// No move of a copy is wider than its addresses are aligned.
    pub aligns_moves: bool,
    pub stack_align: u64,
    /// Arguments on the stack may be aligned to no more, whatever the convention says.
    pub incoming_align: Option<u64>,
    /// A lane whose number is not a constant is found by comparing and choosing, rather than through the stack.
    pub chooses_lanes: bool,
    pub function_align: u64,
    /// Functions get directives for unwinding.
    pub unwinds: bool,
    pub has_jump_tables: bool,
    /// It selects `align_code`.
    pub aligns_code: bool,
    /// Vector registers are left alone where the IR does not need them.
    pub spares_vectors: bool,
    pub has_thread_locals: bool,
    /// Its atomic accesses order nothing by themselves, and need fences round them.
    pub fences_atomics: bool,
    /// Its assembler takes `a = b` for an instruction, so an alias is written with `.set`.
    pub sets_aliases: bool,
    pub is_position_independent: bool,
    pub format: Format,
}

/// Where the secret of a stack protector lies.
#[derive(Clone, Debug)]
pub struct StackGuard {
    pub space: u32,
    pub place: GuardPlace,
}

#[derive(Clone, Debug)]
pub enum GuardPlace {
    Variable(String),
    Address(i64),
}

impl Default for StackGuard {
    fn default() -> Self {
        Self { space: 0, place: GuardPlace::Variable("__stack_chk_guard".to_owned()) }
    }
}

/// How a target does an atomic access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicWay {
    /// It selects an `atomic` node.
    Instruction,
    /// An ordinary load or store is atomic, and ordered well enough. A fence needs no instruction.
    Plain,
    /// It selects an `atomic` load that reserves the address, and an `atomic` store that says whether it succeeded.
    Linked,
    /// No other thread can reach the memory.
    Unshared,
    /// The shared code tries a loop of `cmpxchg`, on this value and then on its word, and last the runtime library.
    None,
}

impl Default for Habits {
    fn default() -> Self {
        Self {
            makes_calls: true,
            has_runtime: true,
            runtime_bits: 128,
            overlaps_moves: true,
            aligns_moves: false,
            stack_align: 16,
            incoming_align: None,
            chooses_lanes: false,
            function_align: 16,
            unwinds: true,
            has_jump_tables: false,
            aligns_code: false,
            spares_vectors: false,
            has_thread_locals: false,
            fences_atomics: false,
            sets_aliases: false,
            is_position_independent: false,
            format: Format::Elf,
        }
    }
}

/// A call of an intrinsic that the shared code does not know.
pub struct Intrinsic<'a> {
    /// Without `llvm.` and the types that it ends in.
    pub name: &'a str,
    pub arguments: &'a [NodeId],
    pub results: &'a [Ty],
    /// The block's last effect, which it may move on.
    pub memory: &'a mut NodeId,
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

/// The facts of one subtarget, as one function sees it.
pub trait Target {
    fn data_layout(&self) -> &DataLayout;
    fn register_types(&self) -> RegisterTypes;
    fn habits(&self) -> Habits;
    /// The feature that an instruction of this type needs, if any, and whether this subtarget has it.
    fn requirement(&self, instruction: Op, ty: Ty) -> Option<(&'static str, bool)>;
    fn traits(&self, instruction: Op) -> Traits;
    /// The cycles that an instruction takes at this type, with its operands in registers.
    fn latency(&self, instruction: Op, ty: Ty) -> u32;
    fn supports_address_space(&self, space: u32) -> bool;
    /// The convention of this name; absent for the C convention.
    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention>;
    /// `ty` is an integer unless the action is on floats.
    fn atomic_way(&self, atomic: Atomic, ty: Ty) -> AtomicWay;
    /// What starts a comment in its assembly.
    fn comment_mark(&self) -> &'static str;
    /// What reasons call a vector's element. On a GPU a lane is a thread.
    fn lane_word(&self) -> &'static str {
        "lane"
    }
    fn register_name(&self, reg: mir::Reg) -> String;
    /// How an explanation writes a node that is part of an instruction, such as an address; absent for any other.
    fn describe_operand(&self, view: View, node: NodeId) -> Option<String>;

    /// The name that an instruction gives a register of `width` units, of which it moves so many bytes.
    fn register_name_for(&self, reg: mir::Reg, _width: u16, _bytes: u16) -> String {
        self.register_name(reg)
    }
    /// An instruction's mnemonic, if that depends on the subtarget.
    fn spelling(&self, _instruction: Op) -> Option<&'static str> {
        None
    }
    /// Its operands have fixed registers only so that they differ, which is all that the processor asks.
    fn keeps_operands_apart(&self, _instruction: Op) -> bool {
        false
    }
    /// Where each byte of an instruction's result comes from, if it only moves them.
    fn moved_bytes(&self, _graph: &Graph, _node: NodeId) -> Option<Vec<MovedByte>> {
        None
    }
    /// The fewest bits that it pays to narrow a load from this address space to.
    fn narrowest_load(&self, _space: u32) -> u32 {
        8
    }
    /// Absent if it adds no stack protectors.
    fn stack_guard(&self, _module: &Module) -> Option<StackGuard> {
        None
    }
    /// Whether variables of this address space are part of the file.
    fn prints_variables(&self, _space: u32) -> bool {
        true
    }
    /// What a cast to this address space makes of a pointer to nothing.
    fn null_pointer(&self, _space: u32) -> u64 {
        0
    }
}

/// A family's pipeline: its passes, what they keep between them, and its part in the shared ones.
pub trait Machinery: Target + Sized + 'static {
    /// What its passes find out about one function.
    type State: Default;
    /// What its blocks hold once the registers are chosen.
    type Instruction: Instruction;
    const PASSES: &'static [Pass<Self>];

    /// Those that its rule files call, beside the shared ones.
    fn rule_functions() -> Vec<RuleFunction<Self>>;

    // While the graph is built.

    /// It sees the function in its module, before anything is built.
    fn study(_cx: &mut Builder<Self>, _module: &Module, _body: &Body) {}
    /// Takes note of the parts of the function's own arguments or result, or refuses one of them, by its index.
    fn admit(_cx: &mut Builder<Self>, _parts: &[Part], _is_result: bool) -> Result<(), (usize, Diagnostic)> {
        Ok(())
    }
    /// Where the arguments arrive in one block of memory, as a kernel's do: its address, and how to read it.
    fn argument_block(_cx: &mut Builder<Self>, _fields: &[Field]) -> Option<(NodeId, Access)> {
        None
    }
    fn variadic_list(&self) -> Option<&dyn VariadicList<Self>> {
        None
    }
    /// The results of one of its own intrinsics; absent for any other.
    fn intrinsic(cx: &mut Builder<Self>, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>>;
    /// Where the way for an access fails in memory that no other thread reaches: whether this address lies there.
    fn unshared_test(_cx: &mut Builder<Self>, _atomic: Atomic, _address: NodeId) -> Option<NodeId> {
        None
    }
    /// The address of a variable that the target places itself, rather than the linker.
    fn place_variable(
        _cx: &mut Builder<Self>,
        _module: &Module,
        _symbol: &Symbol,
    ) -> Option<Result<NodeId, Diagnostic>> {
        None
    }
    /// A pointer in another address space, where that is more than a change of width.
    fn cast_pointer(_cx: &mut Builder<Self>, _pointer: NodeId, _from: u32, _to: u32) -> Option<NodeId> {
        None
    }

    /// A soft `half` as a `float`, or the other way round, where an instruction does that.
    fn convert_halves(_cx: &mut Builder<Self>, _value: NodeId) -> Option<NodeId> {
        None
    }
    /// An atomic change of one bit, of which only that bit's old value is read: that value, and memory after it.
    fn change_bit(_cx: &mut Builder<Self>, _atomic: Atomic, _operands: [NodeId; 3]) -> Option<[NodeId; 2]> {
        None
    }

    // From the graph to machine IR.

    /// Selects what takes a search rather than a pattern. It is asked when no written rule has fired.
    fn select(cx: &mut Builder<Self>, node: NodeId) -> Option<NodeId>;
    /// Appends the machine IR for an instruction, a call or a return.
    fn emit(&self, emitter: &mut Emitter<Self>, node: NodeId) -> Result<(), String>;
    /// The kind of register that holds a node's value.
    fn register_class(&self, state: &Self::State, graph: &Graph, node: NodeId) -> mir::VRegInfo;

    // Text.

    /// Prints the blocks of a function.
    fn print(cx: &mut Context<Self>, function: &mir::Function<Self::Instruction>, listing: &mut Listing);
    /// What stands before a function's section and after its end. Its name is as the assembly spells it.
    fn print_before(&self, _state: &Self::State, _name: &str, _listing: &mut Listing) {}
    fn print_after(&self, _state: &mut Self::State, _name: &str, _listing: &mut Listing) {}
    /// The first and the last lines of a file.
    fn begin_file(&self, _module: &Module, _listing: &mut Listing) {}
    fn end_file(&self, _input: Input, _functions: &[Printed<Self>], _listing: &mut Listing) {}
}
