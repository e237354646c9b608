//! The facts of a chip, as one function sees it.

pub mod abi;
pub mod atomics;
pub mod budget;
pub mod inputs;
pub mod mode;
mod occupancy;

use crate::hardware::table::Kind;
use crate::hardware::{Chip, Generation, System, ops, space};
use abi::{Abi, Entry};
use mode::Mode;
use whyasm_codegen::abi::Convention;
use whyasm_codegen::graph::Atomic;
use whyasm_codegen::mir;
use whyasm_codegen::target::{AtomicWay, Habits, RegisterTypes, Target, Traits};
use whyasm_codegen::view::View;
use whyasm_ir::{DataLayout, Diagnostic, Function};
use whyasm_rules::{NodeId, Op, Ty};

pub const LARGEST_GROUP: u32 = 1024;

/// What is fixed for a function: its chip, its convention and its attributes.
pub struct Subtarget {
    pub(crate) chip: Chip,
    pub(crate) abi: Abi,
    /// The convention of the functions that it calls.
    callee_abi: Abi,
    /// Its attributes that say which inputs neither it nor its callees read.
    pub(crate) denials: Vec<&'static str>,
    /// The fewest and the most work-items in a work-group.
    pub(crate) least_group_size: u32,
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
        let most = most.filter(|&size| (1..=LARGEST_GROUP).contains(&size) && least <= most);
        Ok(Self {
            chip,
            least_group_size: least.filter(|_| most.is_some()).unwrap_or(1).max(1),
            group_size: most.unwrap_or(usual_size),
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
        })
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
            function_align: if self.abi.entry.is_launched() { 256 } else { 4 },
            unwinds: false,
            ..Habits::default()
        }
    }

    fn requirement(&self, instruction: Op, _: Ty) -> Option<(&'static str, bool)> {
        ops::requirement(instruction, self.chip.generation)
    }

    fn latency(&self, instruction: Op, _: Ty) -> u32 {
        ops::row(instruction).map_or(0, |row| row.latency(self.chip.generation))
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

    fn lane_word(&self) -> &'static str {
        "element"
    }

    fn narrowest_load(&self, space: u32) -> u32 {
        if space::is_constant(space) { 32 } else { 8 }
    }

    fn atomic_way(&self, atomic: Atomic, ty: Ty) -> AtomicWay {
        atomics::way(self, atomic, ty)
    }

    fn prints_variables(&self, space: u32) -> bool {
        space != space::LOCAL
    }

    fn null_pointer(&self, space: u32) -> u64 {
        if matches!(space, space::REGION | space::LOCAL | space::PRIVATE) { u64::MAX } else { 0 }
    }

    fn describe_operand(&self, cx: View, node: NodeId) -> Option<String> {
        (cx.graph[node].op == ops::REGISTER).then(|| {
            let (first, width) = ops::register_of(self.chip, &cx.graph[node]);
            inputs::register_name(first, width)
        })
    }

    fn traits(&self, instruction: Op) -> Traits {
        let row = ops::row(instruction);
        Traits {
            writes_flags: instruction == ops::ADDRESS || row.is_some_and(|row| row.results.contains(&Kind::Scc)),
            is_operand: matches!(instruction, ops::TUPLE | ops::REGISTER),
            overwrites: false,
        }
    }

    fn register_name(&self, reg: mir::Reg) -> String {
        inputs::register_name(reg, 1)
    }

    fn register_name_for(&self, reg: mir::Reg, width: u16, _: u16) -> String {
        inputs::register_name(reg, width)
    }

    fn spelling(&self, instruction: Op) -> Option<&'static str> {
        ops::row(instruction)?.spelling(self.chip.generation)
    }
}

pub(crate) type Builder<'a> = whyasm_codegen::rewrite::Builder<'a, Subtarget>;
pub(crate) type Context<'c, 'a> = whyasm_codegen::context::Context<'c, 'a, Subtarget>;
pub(crate) type Emitter<'a> = whyasm_codegen::emit::Emitter<'a, Subtarget>;
