//! What the shared code generator asks of x86.

use crate::abi::Abi;
use crate::duties::{self, Duties};
use crate::features::{Features, Mode};
use crate::table::isa;
use crate::{
    address, atomic, branch_marks, build, byte_registers, calls, emit, fold, frame, intrinsics, moves, peephole, print,
    registers, shuffle, table,
};
use std::sync::LazyLock;
use whyasm_codegen::abi::Convention;
use whyasm_codegen::allocate::allocate;
use whyasm_codegen::build::Input;
use whyasm_codegen::emit::Emitter;
use whyasm_codegen::graph::{Atomic, Graph, op};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir;
use whyasm_codegen::pipeline::Definition;
use whyasm_codegen::rewrite::Lowering;
use whyasm_codegen::symbols::Format;
use whyasm_codegen::target::{AtomicWay, Habits, Intrinsic, RegisterTypes, StackGuard, Target, Traits};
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
    /// The C convention and `fastcc`.
    conventions: [Abi; 2],
    pub(crate) duties: Duties,
    /// The kinds of control-flow protection that the module asks for.
    protections: u32,
}

impl Subtarget {
    /// For a function, or else for the module's data.
    pub fn new(features: Features, module: &Module, symbol: Option<&Symbol>) -> Result<Self, Diagnostic> {
        if symbol.is_some() && features.is(Mode::LacksCmov) && !features.has_sse2() {
            return Err(Diagnostic::new(DiagnosticKind::Target, "a processor from before the i686 is not supported"));
        }
        let duties = Duties::of(features, module, symbol)?;
        let has = |name| symbol.and_then(Symbol::function).is_some_and(|function| function.attribute(name).is_some());
        // Under a ban the usual rules apply, and their result is refused if it breaks the ban.
        let features = (if features.has_sse2() { features } else { features.changed("+sse2") })
            .with(Mode::ProbesStack, duties.probe_bytes.is_some())
            .with(Mode::NoSegmentOffsets, has("indirect-tls-seg-refs"));
        let conventions = [false, true].map(|is_fast| Abi { features, is_fast, vector_ban: duties.vector_ban });
        Ok(Self { features, conventions, duties, protections: branch_marks::protections(module) })
    }

    fn check_vectors(&self, cx: &mut Lowering, function: &mir::Function) {
        if let Some(ban) = self.duties.vector_ban
            && let Some(index) = function.vregs.iter().position(|info| info.class == registers::VECTOR)
        {
            cx.focus(function.holders[index]);
            cx.fail(DiagnosticKind::Unsupported, format!("this needs vector registers, and {ban}"));
        }
    }

    /// In Intel's syntax nothing marks a register, and quotes do not protect a symbol.
    fn check_names(&self, cx: &mut Lowering) {
        let mut names =
            cx.graph.symbols.iter().map(|symbol| &symbol.name).filter(|_| self.features.is(Mode::IntelSyntax));
        if let Some(name) = names.find(|name| print::is_intel_word(name)) {
            cx.fail(
                DiagnosticKind::Unsupported,
                format!("Intel syntax cannot name the symbol `{name}`; AT&T syntax can"),
            );
        }
    }
}

impl Target for Subtarget {
    fn data_layout(&self) -> &DataLayout {
        &DATA_LAYOUTS[usize::from(self.features.is(Mode::Bits32))]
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

    fn features(&self) -> u64 {
        self.features.0
    }

    fn requirement(&self, instruction: Op, ty: Ty) -> Option<(&'static str, bool)> {
        let feature = table::row(instruction).feature(ty.size() > 128)?;
        Some((feature.title(), self.features.has(feature)))
    }

    /// 270 to 272 are pointers of another size.
    fn supports_address_space(&self, space: u32) -> bool {
        space < address::FIRST_SEGMENT + address::SEGMENTS.len() as u32
    }

    fn convention(&self, name: Option<&str>) -> Option<&dyn Convention> {
        match name {
            None | Some("ccc") => Some(&self.conventions[0]),
            Some("x86_64_sysvcc") if !self.features.is(Mode::Bits32) => Some(&self.conventions[0]),
            Some("fastcc") => Some(&self.conventions[1]),
            _ => None,
        }
    }

    fn comment_mark(&self) -> &'static str {
        print::comment_mark(self.features)
    }

    fn intrinsic(&self, cx: &mut Lowering, call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
        intrinsics::lower(self.features, cx, call)
    }

    fn atomic_way(&self, atomic: Atomic, ty: Ty) -> AtomicWay {
        atomic::way(self.features, self.duties.spares_vectors, atomic, ty)
    }

    fn stack_guard(&self, module: &Module) -> Option<StackGuard> {
        duties::stack_guard(self.features, module)
    }

    fn select(&self, cx: &mut Lowering, node: NodeId) -> Option<NodeId> {
        match cx.graph[node].op {
            op::SHUFFLE | op::ZEXT_LOW | op::PACK => Some(shuffle::select(cx, node)),
            op::BUILD => build::select(cx, node),
            op::ATOMIC => atomic::select(cx, node),
            _ => None,
        }
    }

    fn refine(&self, cx: &mut Lowering) {
        fold::fold_operands(cx);
    }

    fn describe_operand(&self, cx: &Lowering, node: NodeId) -> Option<String> {
        (cx.graph[node].op == isa::ADDRESS).then(|| address::describe(cx, node))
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
            overwrites: row.tied(self.features) == Some(0),
        }
    }

    fn emit(&self, emitter: &mut Emitter, node: NodeId) -> Result<(), String> {
        emit::emit(self.features, emitter, node)
    }

    fn register_class(&self, graph: &Graph, node: NodeId) -> mir::VRegInfo {
        registers::class_of(graph[node].ty)
    }

    fn register_name(&self, reg: mir::Reg) -> String {
        registers::name(reg, if registers::is_vector(reg) { 16 } else { self.features.word_bytes() }).to_owned()
    }

    fn allocate(&self, cx: &mut Lowering, function: &mut mir::Function) -> Result<(), String> {
        let file = registers::file(self.features, &frame::reserved(self, function));
        allocate(cx, function, &file)?;
        calls::check_unwinding(function)
    }

    fn finish(&self, cx: &mut Lowering, function: &mut mir::Function) {
        self.check_names(cx);
        self.check_vectors(cx, function);
        moves::expand(self.features, function);
        peephole::run(cx, function);
        if self.features.is(Mode::Bits32) {
            byte_registers::borrow_registers(cx, function);
        }
        frame::lay_out(self, cx, function);
        branch_marks::run(self, cx, function);
    }

    fn print(&self, cx: &mut Lowering, function: &mir::Function, listing: &mut Listing) {
        print::print(self.features, cx, function, listing);
    }

    fn begin_file(&self, _: &whyasm_ir::Module, listing: &mut Listing) {
        if self.features.is(Mode::IntelSyntax) {
            listing.join(&["\t.intel_syntax noprefix"]);
        }
    }

    fn end_file(&self, _: Input, _: &[Definition], listing: &mut Listing) {
        print::print_pointers(listing);
        branch_marks::print_note(self.features, self.protections, listing);
    }
}
