//! Nodes as text, in the notation of the rules.

use super::Lowering;
use crate::graph::{low_bits, op};
use crate::mir::Reg;
use itoa::Buffer;
use whyasm_rules::{Host, NodeId, Ty};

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
    match ty.bits {
        16 if ty.is_float() => format!("{:?}", half_value(bits as u16)),
        32 if ty.is_float() => format!("{:?}", f32::from_bits(bits as u32)),
        64 if ty.is_float() => format!("{:?}", f64::from_bits(bits as u64)),
        1 => (bits != 0).to_string(),
        ..=64 if bits.unsigned_abs() > 1 << 16 => format!("{:#x}", bits as u64 & low_bits(ty.bits)),
        _ => bits.to_string(),
    }
}

impl Lowering<'_> {
    /// The IR's name for a value. Names are kept only to explain.
    pub fn written_name(&self, id: NodeId) -> Option<&str> {
        self.names.get(&id).map(|name| &**name)
    }

    pub(crate) fn block_name(&self, block: u32) -> String {
        self.block_names.get(block as usize).cloned().unwrap_or_else(|| format!("added.{block}"))
    }

    /// The IR's name for a value, a constant's value, or a short expression for it.
    pub fn name_of(&self, id: NodeId) -> String {
        let mut text = String::with_capacity(32);
        self.write(id, &|_| false, MAX_DEPTH, NAME_DEPTH, &mut text);
        text
    }

    /// The name of the value that an instruction stands for, looking back through those that it has replaced.
    pub fn name_behind(&self, id: NodeId) -> String {
        let before = |&node: &NodeId| {
            let source = self.graph.source(node);
            source
                .copy_of
                .or_else(|| self.decisions.get(source.decision?.0 as usize)?.subject)
                .filter(|&older| older < node)
        };
        let trail: Vec<NodeId> = std::iter::successors(Some(id), before).collect();
        self.name_of(trail.iter().copied().find(|node| self.names.contains_key(node)).unwrap_or(trail[trail.len() - 1]))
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
            op::CONST | op::IMMEDIATE
                if node.ty.is_int() && node.ty.bits > 1 && node.payload.unsigned_abs() <= 1 << 16 =>
            {
                text.push_str(Buffer::new().format(node.payload))
            }
            op::CONST | op::IMMEDIATE => text.push_str(&spell_lane(node.ty, node.payload)),
            op::POISON | op::UNDEF | op::NONE => text.push_str(&self.vocabulary().op(node.op).name),
            op::SYMBOL | op::THREAD_LOCAL | op::RELOCATION => {
                text.extend(["@", &self.graph.symbols[node.payload as u32 as usize].name])
            }
            op::BUILD if node.operands.len() <= 16 && self.graph.is_constant(id) => {
                for (at, &lane) in node.operands.iter().enumerate() {
                    text.push_str(if at == 0 { "<" } else { ", " });
                    self.write_leaf(lane, text);
                }
                text.push('>');
            }
            op::ENTRY => text.push_str("memory"),
            op::ARGUMENT | op::PARAM | op::FRAME if let Some(name) = self.names.get(&id) => text.push_str(name),
            op::ARGUMENT => text.push_str(&self.target.register_name(Reg(node.payload as u16))),
            op::PARAM => text.extend(["phi", Buffer::new().format(id.0)]),
            op::FRAME | op::SLOT => text.extend(["slot", Buffer::new().format(node.payload)]),
            op if !op::is_instruction(op) => return false,
            _ => return self.target.describe_operand(self, id).map(|operand| text.push_str(&operand)).is_some(),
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
        match if is_open { None } else { self.names.get(&id) } {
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
                text.extend([Buffer::new().format(node.ty.lanes()), "x"]);
            }
            text.extend([if node.ty.is_int() { "i" } else { "f" }, Buffer::new().format(node.ty.bits)]);
        }
        if node.op == op::SHUFFLE {
            for (at, lane) in self.graph.mask(node).iter().enumerate() {
                let mut digits = Buffer::new();
                text.extend([if at == 0 { " [" } else { "," }, lane.map_or("_", |lane| digits.format(lane))]);
            }
            text.push(']');
        } else if let Some(kind) = info.payload {
            text.extend([" ", &self.vocabulary().spell(kind, node.payload)]);
        }
    }
}
