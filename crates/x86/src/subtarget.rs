//! The facts that the shared code generator asks of x86.

use crate::abi::Abi;
use crate::duties::{self, Duties};
use crate::features::{Features, Mode};
use crate::models::Model;
use crate::print::Encoder;
use crate::table::{self, isa};
use crate::{address, atomic, frame, print, registers, shuffle};
use std::sync::LazyLock;
use whyasm_codegen::abi::Convention;
use whyasm_codegen::graph::{Atomic, Graph};
use whyasm_codegen::mir;
use whyasm_codegen::pictures::MovedByte;
use whyasm_codegen::symbols::Format;
use whyasm_codegen::target::{AtomicWay, Habits, RegisterTypes, StackGuard, Target, Traits};
use whyasm_codegen::view::View;
use whyasm_ir::{DataLayout, Diagnostic, DiagnosticKind, Module, Symbol};
use whyasm_rules::{NodeId, Op, Ty};

/// In 64 bits and in 32.
pub static DATA_LAYOUTS: LazyLock<[DataLayout; 2]> = LazyLock::new(|| {
    ["i64:64-i128:128-f80:128-n8:16:32:64", "p:32:32-i128:128-f64:32:64-f80:32-n8:16:32"]
        .map(|own| DataLayout::parse(&format!("e-p270:32:32-p271:32:32-p272:64:64-{own}-S128")))
});

/// x86 as one function sees it.
#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub(crate) features: Features,
    /// The processor that choices between equal ways are made for.
    pub(crate) model: Model,
    /// The C convention and `fastcc`.
    conventions: [Abi; 2],
    pub(crate) duties: Duties,
    pub(crate) allows_tail_calls: bool,
    /// Absent unless bytes are shown.
    pub(crate) encoder: Option<Encoder>,
}

impl Subtarget {
    /// For a function, or else for the module's data.
    pub(crate) fn new(
        features: Features,
        model: Model,
        module: &Module,
        symbol: Option<&Symbol>,
        encoder: Option<Encoder>,
    ) -> Result<Self, Diagnostic> {
        if symbol.is_some() && features.is(Mode::LacksCmov) && !features.has_sse2() {
            return Err(Diagnostic::new(DiagnosticKind::Target, "a processor from before the i686 is not supported"));
        }
        let duties = Duties::of(features, module, symbol)?;
        let attribute = |name| symbol.and_then(Symbol::function)?.attribute(name);
        // Under a ban the usual rules apply, and their result is refused if it breaks the ban.
        let features = (if features.has_sse2() { features } else { features.changed("+sse2") })
            .with(Mode::ProbesStack, duties.probe_bytes.is_some())
            .with(Mode::NoSegmentOffsets, attribute("indirect-tls-seg-refs").is_some());
        let conventions = [false, true].map(|is_fast| Abi { features, is_fast, vector_ban: duties.vector_ban });
        let allows_tail_calls = attribute("disable-tail-calls") != Some("true");
        Ok(Self { features, model, conventions, duties, allows_tail_calls, encoder })
    }
}

impl Target for Subtarget {
    fn data_layout(&self) -> &DataLayout {
        &DATA_LAYOUTS[usize::from(self.features.is(Mode::Bits32))]
    }

    fn keeps_operands_apart(&self, instruction: Op) -> bool {
        crate::intrinsics::GATHERS.contains(&instruction)
    }

    fn habits(&self) -> Habits {
        let is_darwin = self.features.is(Mode::Darwin);
        Habits {
            runtime_bits: 16 * u32::from(self.features.word_bytes()),
            has_jump_tables: true,
            aligns_code: true,
            incoming_align: Some(self.duties.incoming_align).filter(|&align| align < frame::STACK_ALIGN),
            spares_vectors: self.duties.spares_vectors,
            has_thread_locals: !is_darwin,
            is_position_independent: self.features.is(Mode::PositionIndependent),
            format: if is_darwin { Format::MachO } else { Format::Elf },
            ..Habits::default()
        }
    }

    fn register_types(&self) -> RegisterTypes {
        let word_bits = 8 * u32::from(self.features.word_bytes());
        RegisterTypes {
            int_bits: (8, word_bits),
            promoted_bits: 8,
            word_bits,
            only_lane_bits: None,
            vector_bits: (128, self.features.vector_bits()),
            float_bits: &[32, 64],
        }
    }

    fn requirement(&self, instruction: Op, ty: Ty) -> Option<(&'static str, bool)> {
        let feature = table::row(instruction).feature(ty.size() > 128)?;
        Some((feature.title(), self.features.has(feature)))
    }

    fn latency(&self, instruction: Op, ty: Ty) -> u32 {
        table::row(instruction).latency(self.model, ty.bytes())
    }

    /// 270 to 272 are pointers of another size.
    fn supports_address_space(&self, space: u32) -> bool {
        space < address::FIRST_SEGMENT + address::SEGMENTS.len() as u32
    }

    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention> {
        match name {
            // On a CPU, OpenCL's kernels are called as any function is.
            None | Some("ccc" | "spir_kernel" | "spir_func") => Some(&self.conventions[0]),
            Some("x86_64_sysvcc") if !self.features.is(Mode::Bits32) => Some(&self.conventions[0]),
            Some("fastcc") => Some(&self.conventions[1]),
            _ => None,
        }
    }

    fn comment_mark(&self) -> &'static str {
        print::comment_mark(self.features)
    }

    fn atomic_way(&self, atomic: Atomic, ty: Ty) -> AtomicWay {
        atomic::way(self.features, self.duties.spares_vectors, atomic, ty)
    }

    fn stack_guard(&self, module: &Module) -> Option<StackGuard> {
        duties::stack_guard(self.features, module)
    }

    fn describe_operand(&self, view: View, node: NodeId) -> Option<String> {
        (view.graph[node].op == isa::ADDRESS).then(|| address::describe(view, node))
    }

    fn moved_bytes(&self, graph: &Graph, node: NodeId) -> Option<Vec<MovedByte>> {
        shuffle::moved_bytes(graph, node)
    }

    fn traits(&self, instruction: Op) -> Traits {
        let row = table::row(instruction);
        Traits {
            writes_flags: row.has(table::FLAGS),
            is_operand: row.is_part(),
            overwrites: row.tied(self.features) == Some(0),
        }
    }

    fn register_name(&self, reg: mir::Reg) -> String {
        registers::name(reg, if registers::is_vector(reg) { 16 } else { self.features.word_bytes() }).to_owned()
    }

    fn register_name_for(&self, reg: mir::Reg, _: u16, bytes: u16) -> String {
        registers::name(reg, bytes).to_owned()
    }
}

pub(crate) type Builder<'a> = whyasm_codegen::rewrite::Builder<'a, Subtarget>;
pub(crate) type Context<'c, 'a> = whyasm_codegen::context::Context<'c, 'a, Subtarget>;
pub(crate) type Emitter<'a> = whyasm_codegen::emit::Emitter<'a, Subtarget>;
