//! Hexagon as one function sees it.

use crate::Core;
use crate::code::frame::{self, STACK_ALIGN};
use crate::registers::unit_name;
use crate::select::ops::Pseudo;
use crate::select::{address, atomic};
use crate::table::{CHANGES, row_of_op};
use std::sync::LazyLock;
use whyasm_codegen::abi::Convention;
use whyasm_codegen::graph::{Atomic, Node, op};
use whyasm_codegen::target::{AtomicWay, Habits, RegisterTypes, StackGuard, Target, Traits};
use whyasm_codegen::view::View;
use whyasm_codegen::{maths, mir};
use whyasm_ir::{DataLayout, Function, Module};
use whyasm_rules::{NodeId, Op, Ty};

pub(crate) static DATA_LAYOUT: LazyLock<DataLayout> = LazyLock::new(|| {
    DataLayout::parse(concat!(
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64",
        "-v512:512:512-v1024:1024:1024-v2048:2048:2048"
    ))
});

pub struct Subtarget {
    pub(crate) core: Core,
    /// `"frame-pointer"="all"`
    pub(crate) keeps_frame: bool,
    /// Under `probe-stack`, the most that the frame may take, as it is not probed.
    guard_bytes: Option<u64>,
}

impl Subtarget {
    pub fn new(core: Core, function: Option<&Function>) -> Self {
        Self {
            core,
            keeps_frame: function.and_then(|function| function.attribute("frame-pointer")) == Some("all"),
            guard_bytes: function.filter(|function| function.attribute("probe-stack").is_some()).map(|function| {
                function.attribute("stack-probe-size").and_then(|bytes| bytes.parse().ok()).unwrap_or(4096)
            }),
        }
    }

    /// What the IR or the flags ask of this code, and it does not do.
    pub(crate) fn unmet_demand(&self, function: &mir::Function) -> Option<&'static str> {
        let bytes = function.slots.iter().map(|slot| slot.bytes + slot.align).sum::<u64>();
        let names_address = |inst: &mir::Inst| {
            !matches!(Pseudo::of_inst(inst), Some(Pseudo::Call | Pseudo::TailCall))
                && inst.operands.iter().any(|operand| matches!(operand, mir::Operand::Symbol(..)))
        };
        if self.guard_bytes.is_some_and(|guard| bytes > guard || frame::is_dynamic(function)) {
            return Some("`probe-stack` with a frame that may outgrow the guard page");
        }
        let mut insts = function.blocks.iter().flat_map(|block| &block.insts);
        (self.core.is_position_independent && insts.any(names_address))
            .then_some("a symbol's address in position-independent code")
    }

    /// Whether selection may turn an operation into a call.
    pub(crate) fn may_call(&self, node: &Node) -> bool {
        match node.op {
            op::CALL | op::UDIV | op::SDIV | op::UREM | op::SREM | op::FREM | op::SQRT => true,
            op::FLOOR | op::CEIL | op::FTRUNC | op::RINT | op::NEARBYINT => true,
            op::FMUL | op::FDIV | op::FMA | op::FMULADD => node.ty.bits == 64,
            op::FADD | op::FSUB => node.ty.bits == 64 && self.core.version < 66,
            other => maths::function(other, node.ty).is_some(),
        }
    }
}

impl Target for Subtarget {
    fn data_layout(&self) -> &DataLayout {
        &DATA_LAYOUT
    }

    fn register_types(&self) -> RegisterTypes {
        RegisterTypes {
            int_bits: (8, 64),
            promoted_bits: 32,
            word_bits: 32,
            vector_bits: (32, 64),
            only_lane_bits: None,
            float_bits: &[32, 64],
        }
    }

    fn habits(&self) -> Habits {
        Habits {
            runtime_bits: 64,
            overlaps_moves: false,
            aligns_moves: true,
            stack_align: STACK_ALIGN,
            ..Habits::default()
        }
    }

    fn requirement(&self, instruction: Op, _: Ty) -> Option<(&'static str, bool)> {
        let row = row_of_op(instruction)?;
        if !self.core.has_memops && row.has(CHANGES) {
            return Some(("memops", false));
        }
        let version = row.version;
        let title = [(60, "Hexagon v60"), (62, "Hexagon v62"), (66, "Hexagon v66")]
            .into_iter()
            .find(|known| known.0 == version)?
            .1;
        Some((title, self.core.version >= version))
    }

    fn supports_address_space(&self, _: u32) -> bool {
        true
    }

    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention> {
        matches!(name, None | Some("ccc" | "fastcc")).then_some(&self.core)
    }

    fn comment_mark(&self) -> &'static str {
        "//"
    }

    fn atomic_way(&self, atomic: Atomic, ty: Ty) -> AtomicWay {
        atomic::way(atomic, ty)
    }

    fn stack_guard(&self, _: &Module) -> Option<StackGuard> {
        Some(StackGuard::default())
    }

    fn describe_operand(&self, cx: View, node: NodeId) -> Option<String> {
        (cx.graph[node].op == Pseudo::Address.op()).then(|| address::describe(cx, node))
    }

    fn traits(&self, instruction: Op) -> Traits {
        let overwrites = row_of_op(instruction)
            .is_some_and(|row| row.syntax.operands.first().is_some_and(|first| first.letter == b'x'));
        Traits { is_operand: instruction == Pseudo::Address.op(), overwrites, ..Traits::default() }
    }

    fn register_name(&self, reg: mir::Reg) -> String {
        unit_name(reg.0.into())
    }
}

pub(crate) type Builder<'a> = whyasm_codegen::rewrite::Builder<'a, Subtarget>;
pub(crate) type Context<'c, 'a> = whyasm_codegen::context::Context<'c, 'a, Subtarget>;
pub(crate) type Emitter<'a> = whyasm_codegen::emit::Emitter<'a, Subtarget>;
