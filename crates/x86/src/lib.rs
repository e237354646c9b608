//! The x86-64 target, from SSE2 to AVX2 and XOP.

mod abi;
mod address;
mod build;
mod condition;
mod emit;
mod features;
mod fold;
mod frame;
mod functions;
mod lanes;
mod moves;
mod peephole;
mod print;
mod registers;
mod shuffle;
mod table;

pub use features::Features;

use features::Feature;
use std::sync::LazyLock;
use whyasm_codegen::abi::Convention;
use whyasm_codegen::allocate::allocate;
use whyasm_codegen::emit::Emitter;
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir;
use whyasm_codegen::rewrite::Lowering;
use whyasm_codegen::target::{Dialect, RegisterTypes, Target, Traits};
use whyasm_ir::DataLayout;
use whyasm_rules::{NodeId, Op, Ty};

static DATA_LAYOUT: LazyLock<DataLayout> = LazyLock::new(|| {
    DataLayout::parse("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128")
});

/// The instructions, functions and rules of x86.
pub fn dialect() -> Dialect {
    let pass_rules = [address::RULES, build::RULES, shuffle::RULES, fold::RULES, peephole::RULES, frame::RULES];
    Dialect {
        instructions: table::rows().iter().map(table::Row::op_info).collect(),
        words: vec![(features::FAMILY, Feature::names().collect()), (condition::FAMILY, condition::WORDS.to_vec())],
        functions: functions::all(),
        pass_rules: pass_rules.into_iter().flatten().copied().collect(),
        rule_files: vec![
            ("memory.rules", include_str!("../rules/memory.rules")),
            ("integer.rules", include_str!("../rules/integer.rules")),
            ("condition.rules", include_str!("../rules/condition.rules")),
            ("float.rules", include_str!("../rules/float.rules")),
            ("lanes.rules", include_str!("../rules/lanes.rules")),
            ("vector.rules", include_str!("../rules/vector.rules")),
            ("shift.rules", include_str!("../rules/shift.rules")),
        ],
    }
}

/// x86-64 as one function sees it.
#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub features: Features,
    /// `"frame-pointer"="all"`
    pub keeps_frame_pointer: bool,
    /// A function that calls nothing may use the 128 bytes below the stack pointer.
    pub has_red_zone: bool,
}

impl Target for Subtarget {
    fn data_layout(&self) -> &DataLayout {
        &DATA_LAYOUT
    }

    fn register_types(&self) -> RegisterTypes {
        RegisterTypes {
            int_bits: (8, 64),
            promoted_bits: 8,
            word_bits: 64,
            only_lane_bits: None,
            vector_bits: (128, self.features.vector_bits()),
            float_bits: &[32, 64],
        }
    }

    fn features(&self) -> u64 {
        self.features.0
    }

    fn requirement(&self, instruction: Op, ty: Ty) -> Option<(&'static str, bool)> {
        let feature = table::row(instruction).feature(ty.size() > 128)?;
        Some((feature.title(), self.features.has(feature)))
    }

    /// 256 to 258 are segments, and 270 to 272 pointers of another size.
    fn supports_address_space(&self, space: u32) -> bool {
        space < 256
    }

    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention> {
        matches!(name, None | Some("ccc" | "fastcc" | "x86_64_sysvcc")).then_some(&self.features)
    }

    fn comment_mark(&self) -> &'static str {
        "#"
    }

    fn select(&self, cx: &mut Lowering, node: NodeId) -> Option<NodeId> {
        match cx.graph[node].op {
            op::SHUFFLE | op::ZEXT_LOW | op::PACK => Some(shuffle::select(cx, node)),
            op::BUILD => build::select(cx, node),
            _ => None,
        }
    }

    fn refine(&self, cx: &mut Lowering) {
        fold::fold_operands(cx);
    }

    fn describe_operand(&self, cx: &Lowering, node: NodeId) -> Option<String> {
        (cx.graph[node].op == table::ADDRESS).then(|| address::describe(cx, node))
    }

    fn moved_bytes(&self, cx: &Lowering, node: NodeId) -> Option<Vec<whyasm_codegen::pictures::MovedByte>> {
        shuffle::moved_bytes(cx, node)
    }

    fn traits(&self, instruction: Op) -> Traits {
        let row = table::row(instruction);
        Traits {
            writes_flags: row.has(table::FLAGS),
            is_operand: row.is_part(),
            is_slow: false,
            overwrites: row.is_tied(self.features),
        }
    }

    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String> {
        emit::emit(self.features, emitter, node)
    }

    fn register_class(&self, graph: &Graph, node: NodeId) -> mir::VRegInfo {
        registers::class_of(graph[node].ty)
    }

    fn register_name(&self, reg: mir::Reg) -> String {
        registers::name(reg, if registers::is_vector(reg) { 16 } else { 8 }).to_owned()
    }

    fn allocate(&self, cx: &mut Lowering, function: &mut mir::Function) -> Result<(), String> {
        let file = registers::file(&frame::Shape::of(self, function).reserved());
        allocate(cx, function, &file)
    }

    fn finish(&self, cx: &mut Lowering, function: &mut mir::Function) {
        moves::expand(function);
        peephole::run(cx, function);
        frame::lay_out(self, cx, function);
    }

    fn print(&self, cx: &mut Lowering, function: &mir::Function, listing: &mut Listing) {
        print::print(self.features, cx, function, listing);
    }
}
