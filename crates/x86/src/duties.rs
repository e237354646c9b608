//! What a function's attributes and its module's flags ask of its frame, its entry and its registers.

use crate::address::{FIRST_SEGMENT, SEGMENTS, thread_space};
use crate::features::{Features, Mode};
use crate::frame::STACK_ALIGN;
use whyasm_codegen::target::{GuardPlace, StackGuard};
use whyasm_ir::{Diagnostic, DiagnosticKind, Linkage, Module, Symbol, Type};

/// The module flags for control-flow protection, in the order of the bits that tell the loader of them.
const PROTECTIONS: [&str; 2] = ["cf-protection-branch", "cf-protection-return"];
const PAGE_BYTES: u64 = 4096;
/// Past this a frame could not be rounded down by one instruction, or stay within its limit.
const MAX_ALIGN: u64 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePointer {
    Free,
    /// It need not point at this frame, but must hold nothing else.
    Reserved,
    /// A function that calls another keeps one. In any other it is reserved, unless the flag says otherwise.
    WhereCalling {
        is_reserved: bool,
    },
    Always,
}

#[derive(Clone, Copy, Debug)]
pub struct Duties {
    pub frame_pointer: FramePointer,
    /// In 64 bits, a function that calls nothing may use the 128 bytes below the stack pointer.
    pub has_red_zone: bool,
    /// What the stack pointer is a multiple of, before the call of this function and before each of its own.
    pub incoming_align: u64,
    pub call_align: u64,
    /// `alignstack`
    pub own_align: u64,
    /// The stack may grow by so much between two accesses.
    pub probe_bytes: Option<u64>,
    /// A bit for each of `PROTECTIONS` that the module asks for.
    pub protections: u32,
    /// An indirect call may come to the entry, and must find a mark there.
    pub marks_entry: bool,
    /// The IR has not asked for vector registers wherever they would merely help.
    pub spares_vectors: bool,
    /// What keeps the function from using them at all.
    pub vector_ban: Option<&'static str>,
}

fn alignment(bytes: Option<u64>, name: &str) -> Result<Option<u64>, Diagnostic> {
    match bytes.filter(|&bytes| bytes > 0) {
        Some(bytes) if !bytes.is_power_of_two() || bytes > MAX_ALIGN => Err(Diagnostic::new(
            DiagnosticKind::Invalid,
            format!("`{name}` takes a power of two up to 2^{}, and {bytes} is not one", MAX_ALIGN.ilog2()),
        )),
        bytes => Ok(bytes),
    }
}

impl Duties {
    /// Indirect jumps and calls must land on a mark.
    pub fn marks_targets(&self) -> bool {
        self.protections & 1 != 0
    }

    /// Those of a function, or else of the module's data.
    pub fn of(features: Features, module: &Module, symbol: Option<&Symbol>) -> Result<Self, Diagnostic> {
        let function = symbol.and_then(Symbol::function);
        let attribute = |name| function.and_then(|function| function.attribute(name));
        let number = |name| attribute(name).and_then(|value| value.parse::<u64>().ok());

        let word = u64::from(features.word_bytes());
        let is_aligned = word == 8 || features.is(Mode::Linux) || features.is(Mode::Darwin);
        let stated = module.integer_flag("override-stack-alignment").filter(|_| function.is_some());
        let call_align =
            alignment(stated, "override-stack-alignment")?.unwrap_or(if is_aligned { STACK_ALIGN } else { word });
        let own_align = alignment(number("alignstack"), "alignstack")?;
        let distrusts_caller = own_align.is_some() || attribute("stackrealign").is_some();

        let is_on = |name| module.integer_flag(name).is_some_and(|value| value != 0);
        let protections: u32 = (0..).zip(PROTECTIONS).map(|(bit, name)| u32::from(is_on(name)) << bit).sum();
        let is_reachable = |symbol: &Symbol| {
            symbol.uses > symbol.calls || !matches!(symbol.linkage, Linkage::Private | Linkage::Internal)
        };

        let is_explicit = |ty| matches!(module.types[ty], Type::Float(_) | Type::Vector { .. });
        let avoids_floats = function.filter(|function| function.attribute("noimplicitfloat").is_some());
        let vector_ban = match attribute("use-soft-float") == Some("true") || features.is(Mode::SoftFloat) {
            true => Some("`soft-float` forbids them, and whyasm has no floats in software"),
            false if !features.has_sse2() => {
                Some("the function's processor lacks SSE2: choose the target SSE2, or compile with `clang -msse2`")
            }
            false => avoids_floats
                .filter(|function| !function.has_value_of(module, is_explicit))
                .map(|_| "`noimplicitfloat` forbids them"),
        };
        Ok(Self {
            frame_pointer: match attribute("frame-pointer") {
                Some("all") => FramePointer::Always,
                Some("non-leaf") => FramePointer::WhereCalling { is_reserved: true },
                Some("non-leaf-no-reserve") => FramePointer::WhereCalling { is_reserved: false },
                Some("reserved") => FramePointer::Reserved,
                _ => FramePointer::Free,
            },
            has_red_zone: word == 8 && attribute("noredzone").is_none(),
            incoming_align: if distrusts_caller { word } else { call_align.clamp(word, STACK_ALIGN) },
            call_align,
            own_align: own_align.unwrap_or(1),
            probe_bytes: attribute("probe-stack").map(|_| {
                number("stack-probe-size").unwrap_or(PAGE_BYTES).clamp(STACK_ALIGN, MAX_ALIGN) / STACK_ALIGN
                    * STACK_ALIGN
            }),
            protections,
            marks_entry: symbol.is_some_and(is_reachable) && attribute("nocf_check").is_none(),
            spares_vectors: vector_ban.is_some() || avoids_floats.is_some(),
            vector_ban,
        })
    }
}

pub fn stack_guard(features: Features, module: &Module) -> Option<StackGuard> {
    let flag = |name| module.text_flag(name).filter(|text| !text.is_empty());
    let is_per_thread = flag("stack-protector-guard")
        .map_or(features.is(Mode::Linux) || features.is(Mode::Fuchsia), |place| place == "tls");
    let symbol = flag("stack-protector-guard-symbol").map(|name| GuardPlace::Variable(name.to_owned()));
    if !is_per_thread {
        return (!features.is(Mode::OpenBsd)).then(StackGuard::default);
    }
    let segment = flag("stack-protector-guard-reg").and_then(|name| SEGMENTS.iter().position(|&known| known == name));
    let offset = module.integer_flag("stack-protector-guard-offset").map(|offset| i64::from(offset as i32));
    let usual = if features.is(Mode::Fuchsia) { 16 } else { 5 * i64::from(features.word_bytes()) };
    Some(StackGuard {
        space: segment.map_or(thread_space(features), |index| FIRST_SEGMENT + index as u32),
        place: symbol.unwrap_or(GuardPlace::Address(offset.unwrap_or(usual))),
    })
}
