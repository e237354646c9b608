//! A function as explanations see it, with its nodes as text in the notation of the rules.

use crate::graph::{Graph, low_bits, op};
use crate::journal::Journal;
use crate::mir::Reg;
use crate::target::Target;
use crate::text::Append;
use std::fmt::Write;
use whyasm_rules::{Kind, NodeId, Ty, Vocabulary};

/// Deeper than this, an expression is shown by name.
const MAX_DEPTH: u32 = 5;
/// A value without a name is spelt out this deep.
const NAME_DEPTH: u32 = 2;
/// About how long an expression may get before the rest is shown by name.
const MAX_LENGTH: usize = 300;

fn half_value(bits: u16) -> f32 {
    let size = match u32::from(bits & 0x7fff) << 13 {
        special @ 0x0f80_0000.. => f32::from_bits(special | 0x7f80_0000),
        // The same fields make a float that is too small by the difference of the two biases.
        fields => f32::from_bits(fields) * f32::from_bits((127 + 112) << 23),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// One lane of a constant.
pub fn spell_lane(ty: Ty, bits: i64) -> String {
    let mut text = String::new();
    write_lane(ty, bits, &mut text);
    text
}

pub fn write_lane(ty: Ty, bits: i64, text: &mut String) {
    _ = match ty.bits {
        16 if ty.is_float() => write!(text, "{:?}", half_value(bits as u16)),
        32 if ty.is_float() => match f32::from_bits(bits as u32) {
            // The fewest digits that give the same float would hide a power of two.
            large if (1e7..1e16).contains(&large.abs()) => write!(text, "{:?}", f64::from(large)),
            other => write!(text, "{other:?}"),
        },
        64 if ty.is_float() => write!(text, "{:?}", f64::from_bits(bits as u64)),
        1 => text.write_str(if bits != 0 { "true" } else { "false" }),
        ..=64 if bits.unsigned_abs() > 1 << 16 => write!(text, "{:#x}", bits as u64 & low_bits(ty.bits)),
        _ => return text.put_number(bits),
    };
}

#[derive(Clone, Copy)]
pub struct View<'v> {
    pub graph: &'v Graph,
    pub journal: &'v Journal<'v>,
    pub target: &'v dyn Target,
}

impl<'v> View<'v> {
    pub(crate) fn vocabulary(&self) -> &'v Vocabulary {
        &self.journal.settings.rulebook.set.vocabulary
    }

    /// The IR's name for a value. Names are kept only to explain.
    pub fn written_name(&self, id: NodeId) -> Option<&'v str> {
        self.journal.names.of(id)
    }

    /// The IR's name for a block. It is absent for one that a pass has added.
    pub fn written_block_name(&self, block: u32) -> Option<&'v str> {
        self.journal.names.blocks.get(block as usize).map(String::as_str)
    }

    pub(crate) fn block_name(&self, block: u32) -> String {
        self.journal.names.blocks.get(block as usize).cloned().unwrap_or_else(|| format!("added.{block}"))
    }

    /// A value in the notation of the rules, by its name if it has one.
    pub(crate) fn notation(&self, id: NodeId) -> String {
        self.describe(id, &|_| false)
    }

    /// A node with those of its operands that `opens` accepts written out.
    pub(crate) fn describe(&self, id: NodeId, opens: &dyn Fn(NodeId) -> bool) -> String {
        let mut text = String::with_capacity(64);
        self.write(id, opens, 0, NAME_DEPTH, &mut text);
        text
    }

    /// Writes the name of what has no operands worth showing, and says whether it is such.
    fn write_leaf(&self, id: NodeId, text: &mut String) -> bool {
        let node = &self.graph[id];
        match node.op {
            op::CONST | op::IMMEDIATE => write_lane(node.ty, node.payload, text),
            op::POISON | op::UNDEF | op::NONE => text.push_str(&self.vocabulary().op(node.op).name),
            op::SYMBOL | op::THREAD_LOCAL | op::RELOCATION => {
                text.extend(["@", &self.graph.symbols[node.payload as u32 as usize].name])
            }
            op::BUILD if node.operands.len() <= 16 && self.graph.is_constant(id) => {
                for (at, &lane) in node.operands.iter().enumerate() {
                    if at == 0 {
                        text.push('<')
                    } else {
                        text.push_str(", ")
                    }
                    self.write_leaf(lane, text);
                }
                text.push('>');
            }
            op::ENTRY => text.push_str("memory"),
            op::ARGUMENT | op::PARAM | op::FRAME if let Some(name) = self.written_name(id) => text.push_str(name),
            op::ARGUMENT => text.push_str(&self.target.register_name(Reg(node.payload as u16))),
            op::PARAM => {
                text.push_str("phi");
                text.put_number(id.0);
            }
            op::FRAME | op::SLOT => {
                text.push_str("slot");
                text.put_number(node.payload);
            }
            op if !op::is_instruction(op) => return false,
            _ => return self.target.describe_operand(*self, id).inspect(|operand| text.push_str(operand)).is_some(),
        }
        true
    }

    /// `spare` is how many more levels of unnamed values to write out, though `opens` does not ask for them.
    fn write(&self, id: NodeId, opens: &dyn Fn(NodeId) -> bool, depth: u32, mut spare: u32, text: &mut String) {
        if self.write_leaf(id, text) {
            return;
        }
        let node = &self.graph[id];
        let is_open = opens(id) && depth < MAX_DEPTH && text.len() < MAX_LENGTH;
        match if is_open { None } else { self.written_name(id) } {
            Some(name) => return text.push_str(name),
            // The same bits under another type are the same value, to a reader.
            None if depth > 0 && matches!(node.op, op::VIEW | op::ZEROED | op::BITCAST) => {
                return self.write(node.operands[0], opens, depth, spare, text);
            }
            None if is_open => {}
            None if node.ty == Ty::MEMORY => return text.push_str("memory"),
            None if spare == 0 || node.operands.len() > 4 || text.len() > MAX_LENGTH => return text.push_str("..."),
            None => spare -= 1,
        }
        text.push('(');
        self.write_heading(id, text);
        for &operand in &node.operands {
            text.push(' ');
            self.write(operand, opens, depth + 1, spare, text);
        }
        text.push(')');
    }

    /// A node without its operands: `add:i32`.
    pub(crate) fn heading(&self, id: NodeId) -> String {
        let mut text = String::new();
        self.write_heading(id, &mut text);
        text
    }

    fn write_heading(&self, id: NodeId, text: &mut String) {
        let node = &self.graph[id];
        let info = self.vocabulary().op(node.op);
        text.push_str(&info.name);
        if node.ty.is_value() {
            text.push(':');
            if node.ty.is_vector() {
                text.put_number(node.ty.lanes());
                text.push('x');
            }
            text.push(if node.ty.is_int() { 'i' } else { 'f' });
            text.put_number(node.ty.bits);
        }
        if node.op == op::SHUFFLE {
            text.push(' ');
            for (at, lane) in self.graph.mask(node).iter().enumerate() {
                text.push(if at == 0 { '[' } else { ',' });
                match *lane {
                    Some(lane) => text.put_number(lane),
                    None => text.push('_'),
                }
            }
            text.push(']');
        } else if info.payload == Some(Kind::Int) && (0..100).contains(&node.payload) {
            text.push(' ');
            text.put_number(node.payload);
        } else if let Some(kind) = info.payload {
            text.extend([" ", &self.vocabulary().spell(kind, node.payload)]);
        }
    }
}
