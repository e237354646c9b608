//! The back end for one function.

use crate::abi::{Abi, Entry};
use crate::divergence::Divergence;
use crate::frame::Frame;
use crate::inputs::Inputs;
use crate::mode::Mode;
use crate::registers::{self, Bank};
use crate::table::{self, Kind};
use crate::{Chip, Generation, allocate, describe, divergence, emit, finish, flow, frame, intrinsics, memory, merge};
use crate::{System, atomic, calls, inputs, local, operands, ops, print, space};
use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use whyasm_codegen::abi::Convention;
use whyasm_codegen::build::Input;
use whyasm_codegen::emit::Emitter;
use whyasm_codegen::graph::{Atomic, Graph, op};
use whyasm_codegen::layout::Placed;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir;
use whyasm_codegen::pipeline::Definition;
use whyasm_codegen::rewrite::Lowering;
use whyasm_codegen::target::{AtomicWay, Habits, Intrinsic, RegisterTypes, Target, Traits};
use whyasm_ir::{Body, DataLayout, Diagnostic, Function, Module, Symbol};
use whyasm_rules::{NodeId, Op, Ty};

pub const LARGEST_GROUP: u32 = 1024;

/// A chip as one function sees it, with what the passes find out about that function.
pub struct Subtarget {
    pub(crate) chip: Chip,
    pub(crate) abi: Abi,
    /// The convention of the functions that it calls.
    callee_abi: Abi,
    /// Its attributes that say which inputs neither it nor its callees read.
    pub(crate) denials: Vec<&'static str>,
    /// The most work-items in a work-group.
    pub(crate) group_size: u32,
    pub(crate) mode: Mode,
    /// The most vector registers that it asks for, and the fewest waves that it wants to run on one unit.
    pub(crate) most_vectors: Option<u32>,
    pub(crate) least_waves: Option<u32>,
    /// The size that it gives for the hidden arguments, and for what lies in local memory before its variables.
    pub(crate) implicit_bytes: Option<u32>,
    pub(crate) reserved_local_bytes: u32,
    /// The high half of the address of PAL's table, if that is not the code's.
    pub(crate) table_high_bits: Option<u32>,
    /// The high half of the addresses that 32-bit constant pointers stand for.
    pub(crate) high_address_bits: i64,
    pub(crate) divergence: RefCell<Divergence>,
    pub(crate) frame: RefCell<Frame>,
    pub(crate) inputs: RefCell<Inputs>,
    pub(crate) layout: RefCell<Vec<Placed>>,
    /// Where its descriptor stands in the listing's text. Absent until the function is printed.
    pub(crate) descriptor_text: RefCell<Option<Range<usize>>>,
}

/// A number as attributes write it.
pub(crate) fn read_number(text: &str) -> Option<u32> {
    text.strip_prefix("0x").map_or_else(|| text.trim().parse().ok(), |digits| u32::from_str_radix(digits, 16).ok())
}

impl Subtarget {
    /// For a function, or else for a module's data.
    pub fn new(chip: Chip, function: Option<&Function>) -> Result<Self, Diagnostic> {
        let attribute = |name| function.and_then(|function| function.attribute(name));
        let abi = Abi::new(chip, function)?;
        if chip.generation < Generation::Gfx9 && function.is_some() && !matches!(abi.entry, Entry::Shader(_)) {
            return Err(Diagnostic::unsupported(format_args!(
                "anything but a shader on {}",
                chip.generation.processor()
            )));
        }
        let usual_size = if abi.entry.is_graphics() { chip.lanes } else { LARGEST_GROUP };
        let number = |name, index| read_number(attribute(name)?.split(',').nth(index)?);
        let [least, most] = [0, 1].map(|index| number("amdgpu-flat-work-group-size", index));
        Ok(Self {
            chip,
            group_size: most.filter(|&size| (1..=LARGEST_GROUP).contains(&size) && least <= most).unwrap_or(usual_size),
            mode: Mode::of(function, abi.entry)?,
            most_vectors: number("amdgpu-num-vgpr", 0).filter(|&count| count > 0),
            least_waves: number("amdgpu-waves-per-eu", 0).filter(|&count| count > 0),
            implicit_bytes: number("amdgpu-implicitarg-num-bytes", 0),
            reserved_local_bytes: number("amdgpu-lds-size", 0).unwrap_or(0),
            table_high_bits: number("amdgpu-git-ptr-high", 0).filter(|&bits| bits != u32::MAX),
            high_address_bits: attribute("amdgpu-32bit-address-high-bits").and_then(read_number).unwrap_or(0).into(),
            abi,
            callee_abi: Abi::new(chip, None)?,
            denials: inputs::denials().filter(|&denial| attribute(denial).is_some()).collect(),
            divergence: RefCell::default(),
            frame: RefCell::default(),
            inputs: RefCell::default(),
            layout: RefCell::default(),
            descriptor_text: RefCell::default(),
        })
    }

    /// The subtarget behind the shared engine's view of it.
    pub(crate) fn of<'a>(cx: &Lowering<'a>) -> &'a Self {
        let target: &'a dyn Any = cx.target;
        target.downcast_ref().expect("AMDGPU's rules and passes run only for AMDGPU")
    }

    /// The bank of a selected value that takes one register, or one mask.
    pub(crate) fn bank(&self, graph: &Graph, id: NodeId) -> Bank {
        let node = &graph[id];
        let is_vector = match node.op {
            _ if node.ty == Ty::BOOL => return Bank::Mask,
            op::RESULT => self.bank(graph, node.operands[0]) == Bank::Vector,
            op::CALL => true,
            op::ARGUMENT => registers::is_vector(mir::Reg(node.payload as u16)),
            op::PARAM => !self.divergence.borrow().is_scalar_param(id),
            ops::UNDEFINED => node.payload == 1,
            other => ops::row(other).is_some_and(|row| {
                !row.form.is_scalar_alu() && row.form != table::Form::Smem && row.results.first() != Some(&Kind::S32)
            }),
        };
        if is_vector { Bank::Vector } else { Bank::Scalar }
    }
}

impl Target for Subtarget {
    fn data_layout(&self) -> &DataLayout {
        Chip::data_layout()
    }

    fn register_types(&self) -> RegisterTypes {
        RegisterTypes {
            int_bits: (8, 64),
            promoted_bits: 32,
            word_bits: 32,
            vector_bits: (32, 32),
            only_lane_bits: Some(16),
            float_bits: if self.chip.generation >= Generation::Gfx9 { &[16, 32, 64] } else { &[32, 64] },
        }
    }

    fn habits(&self) -> Habits {
        Habits {
            makes_calls: self.abi.entry == Entry::Function
                || self.abi.entry == Entry::Kernel && self.chip.system == System::Hsa,
            fences_atomics: true,
            has_runtime: false,
            overlaps_moves: false,
            chooses_lanes: true,
            early_bytes: 160,
            function_align: if self.abi.entry.is_launched() { 256 } else { 4 },
            unwinds: false,
            ..Habits::default()
        }
    }

    fn features(&self) -> u64 {
        0
    }

    fn requirement(&self, instruction: Op, _: Ty) -> Option<(&'static str, bool)> {
        ops::requirement(instruction, self.chip.generation)
    }

    fn supports_address_space(&self, space: u32) -> bool {
        space <= space::CONSTANT_32 && space != space::REGION
    }

    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention> {
        let entry = Entry::named(name)?;
        [&self.abi, &self.callee_abi].into_iter().find(|abi| abi.entry == entry).map(|abi| abi as &dyn Convention)
    }

    fn comment_mark(&self) -> &'static str {
        ";"
    }

    fn narrowest_load(&self, space: u32) -> u32 {
        if space::is_constant(space) { 32 } else { 8 }
    }

    fn intrinsic(&self, cx: &mut Lowering, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
        intrinsics::build(self, cx, call)
    }

    fn atomic_way(&self, atomic: Atomic, ty: Ty) -> AtomicWay {
        atomic::way(self, atomic, ty)
    }

    fn unshared_test(&self, cx: &mut Lowering, atomic: Atomic, address: NodeId) -> Option<NodeId> {
        atomic::unshared_test(cx, atomic, address)
    }

    fn study(&self, module: &Module, body: &Body) {
        inputs::study(self, module);
        local::study(self, module, body);
    }

    fn place_variable(
        &self,
        cx: &mut Lowering,
        module: &Module,
        symbol: &Symbol,
    ) -> Option<Result<NodeId, Diagnostic>> {
        local::place_variable(self, cx, module, symbol)
    }

    fn prints_variables(&self, space: u32) -> bool {
        space != space::LOCAL
    }

    fn null_pointer(&self, space: u32) -> u64 {
        if matches!(space, space::REGION | space::LOCAL | space::PRIVATE) { u64::MAX } else { 0 }
    }

    fn cast_pointer(&self, cx: &mut Lowering, pointer: NodeId, from: u32, to: u32) -> Option<NodeId> {
        space::cast(self, cx, pointer, from, to)
    }

    fn prepare(&self, cx: &mut Lowering) {
        calls::pass_inputs(self, cx);
        let Some(shape) = flow::shape::normalise(cx) else { return };
        divergence::analyse(self, cx, shape);
        if self.divergence.borrow().waiting.is_crowded {
            return flow::refuse_nesting(cx);
        }
        local::require_room(self, cx);
        frame::lay_out(self, cx);
        cx.lower();
        merge::merge_accesses(self, cx);
        memory::promote_offsets(self, cx);
        intrinsics::check_buffers(self, cx);
        calls::check_callees(self, cx);
    }

    fn select(&self, cx: &mut Lowering, node: NodeId) -> Option<NodeId> {
        match cx.graph[node].op {
            op::LOAD | op::STORE => Some(memory::select(self, cx, node, false)),
            op::ATOMIC => atomic::select(self, cx, node),
            op::BRANCH => flow::select_branch(self, cx, node),
            op::GROW_STACK | op::STACK_TOP => {
                let fault = Diagnostic::unsupported("a stack that grows while the function runs, on this target,");
                Some(cx.give_up(cx.graph[node].ty, fault.kind, fault.message))
            }
            _ => None,
        }
    }

    fn refine(&self, cx: &mut Lowering) {
        operands::legalise(self, cx);
    }

    fn describe_operand(&self, cx: &Lowering, node: NodeId) -> Option<String> {
        (cx.graph[node].op == ops::REGISTER).then(|| {
            let (first, width) = emit::register_of(self.chip, &cx.graph[node]);
            print::register_name(first, width)
        })
    }

    fn traits(&self, instruction: Op) -> Traits {
        let row = ops::row(instruction);
        Traits {
            writes_flags: instruction == ops::ADDRESS || row.is_some_and(|row| row.results.contains(&Kind::Scc)),
            is_operand: matches!(instruction, ops::TUPLE | ops::REGISTER),
            is_slow: row.is_some_and(|row| row.cost == table::Cost::Load),
            overwrites: false,
        }
    }

    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String> {
        emit::emit(self, emitter, node)
    }

    fn register_class(&self, graph: &Graph, node: NodeId) -> mir::VRegInfo {
        self.bank(graph, node).class(self.chip)
    }

    fn register_name(&self, reg: mir::Reg) -> String {
        print::register_name(reg, 1)
    }

    fn allocate(&self, cx: &mut Lowering, function: &mut mir::Function) -> Result<(), String> {
        allocate::allocate(self, cx, function)
    }

    fn finish(&self, cx: &mut Lowering, function: &mut mir::Function) {
        finish::finish(self, cx, function);
    }

    fn print(&self, cx: &mut Lowering, function: &mir::Function, listing: &mut Listing) {
        describe::print_inline(self, listing);
        print::print(self, cx, function, listing);
    }

    fn print_before(&self, name: &str, listing: &mut Listing) {
        describe::print_before(self, name, listing);
    }

    fn print_after(&self, name: &str, listing: &mut Listing) {
        describe::print_after(self, name, listing);
    }

    fn begin_file(&self, module: &Module, listing: &mut Listing) {
        describe::begin_file(self.chip, module, listing);
    }

    fn end_file(&self, input: Input, definitions: &[Definition], listing: &mut Listing) {
        describe::end_file(self.chip, input, definitions, listing);
    }
}
