//! What the shared passes ask of Hexagon.

use crate::code::ops::Pseudo;
use crate::passes::frame::STACK_ALIGN;
use crate::passes::select::{address, atomic};
use crate::registers::{pair_name, unit_name};
use crate::subtarget::{DATA_LAYOUT, Subtarget};
use crate::table;
use crate::table::{CHANGES, row_of_op};
use whyasm_codegen::abi::Convention;
use whyasm_codegen::graph::Atomic;
use whyasm_codegen::mir;
use whyasm_codegen::target::{AtomicWay, Habits, RegisterTypes, StackGuard, Target, Traits};
use whyasm_codegen::view::View;
use whyasm_ir::{DataLayout, Module};
use whyasm_rules::{NodeId, Op, Ty};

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
            sets_aliases: true,
            has_jump_tables: !self.core.is_position_independent,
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

    fn latency(&self, instruction: Op, _: Ty) -> u32 {
        table::row_of_op(instruction).map_or(0, table::Row::latency)
    }

    fn supports_address_space(&self, _: u32) -> bool {
        true
    }

    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention> {
        matches!(name, None | Some("ccc" | "fastcc" | "spir_kernel" | "spir_func")).then_some(&self.core)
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

    fn spelling(&self, instruction: Op) -> Option<&'static str> {
        match Pseudo::of(instruction) {
            Some(Pseudo::Loop) => Some("loop0"),
            Some(Pseudo::Branch) => Some("jump"),
            Some(Pseudo::Table) => Some("jumpr"),
            Some(Pseudo::Grow) => Some("sub"),
            Some(_) => Some("="),
            None => Some(row_of_op(instruction)?.mnemonic().unwrap_or("=")),
        }
    }

    fn register_name_for(&self, reg: mir::Reg, width: u16, _: u16) -> String {
        if width == 2 { pair_name(reg.0.into()) } else { self.register_name(reg) }
    }
}
