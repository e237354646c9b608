//! What an `ADDRESS` node holds.

use crate::features::Features;
use whyasm_codegen::graph::{Access, op};
use whyasm_codegen::text::Append;
use whyasm_codegen::view::View;
use whyasm_rules::NodeId;

/// The address spaces that stand for segments, from 256 on.
pub const SEGMENTS: [&str; 3] = ["gs", "fs", "ss"];
pub const FIRST_SEGMENT: u32 = 256;

/// What the linker puts in the place of a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reference {
    #[default]
    Address,
    /// The place of its entry in the global offset table.
    Entry,
    /// Its distance from the thread's own block.
    InThread,
    /// The place of an entry that holds that distance.
    ThreadEntry,
    /// The place of an entry that the runtime finds the thread's copy by.
    ThreadLookUp,
}

/// What an address has besides registers and a displacement. An `ADDRESS` node has operands memory, base, index and
/// displacement, and this above an `Access` as its payload.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub scale: i64,
    pub reference: Reference,
    /// An index into `SEGMENTS`.
    pub segment: Option<usize>,
    /// The size of the index, if that is a vector; otherwise 0.
    pub vector_bytes: u16,
}

impl Form {
    /// With nothing else, a scale is packed as itself.
    pub fn pack(self) -> i64 {
        self.scale
            | (self.reference as i64) << 4
            | self.segment.map_or(0, |index| index as i64 + 1) << 7
            | i64::from(self.vector_bytes) << 9
    }

    pub fn unpack(packed: i64) -> Self {
        use Reference::*;
        let reference = [Address, Entry, InThread, ThreadEntry, ThreadLookUp][(packed >> 4 & 7) as usize % 5];
        let segment = ((packed >> 7 & 3) as usize).checked_sub(1);
        Self { scale: packed & 15, reference, segment, vector_bytes: (packed >> 9) as u16 }
    }

    pub fn of_node(payload: i64) -> Self {
        Self::unpack(payload >> Access::BITS)
    }

    /// Whether a symbol's place counts from the global offset table, where a register points at that.
    pub fn is_from_table(self, features: Features) -> bool {
        features.has_table_register() && self.reference != Reference::InThread
    }
}

/// An `ADDRESS` node as a sum in brackets.
pub fn describe(cx: View, id: NodeId) -> String {
    let node = &cx.graph[id];
    let [base, index, displacement] =
        [1, 2, 3].map(|at| Some(node.operands[at]).filter(|&part| cx.graph[part].op != op::NONE));
    let (symbol, offset) = match displacement.map(|part| (part, &cx.graph[part])) {
        Some((part, relocation)) if relocation.op == op::RELOCATION => (Some(part), relocation.payload >> 32),
        other => (None, other.map_or(0, |(_, immediate)| immediate.payload)),
    };
    let mut text = String::with_capacity(48);
    let start_term = |text: &mut String| if text.is_empty() { text.push('[') } else { text.push_str(" + ") };
    for term in [symbol, base, index].into_iter().flatten() {
        start_term(&mut text);
        text += &cx.name_of(term);
    }
    if index.is_some() && Form::of_node(node.payload).scale > 1 {
        text.push_str(" * ");
        text.put_number(Form::of_node(node.payload).scale);
    }
    if offset != 0 {
        start_term(&mut text);
        text.put_number(offset);
    }
    if text.is_empty() { "[]".to_owned() } else { text + "]" }
}
