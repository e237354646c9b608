//! Nodes as text, in the notation of the rules.

use super::Lowering;
use crate::graph::op;
use std::fmt::Write;
use whyasm_rules::{Host, Kind, NodeId, Ty};

/// Deeper than this, an expression is shown by name.
const MAX_DEPTH: u32 = 5;
/// About how long an expression may get before the rest is shown by name.
const MAX_LENGTH: usize = 300;

/// One lane of a constant.
pub fn spell_lane(ty: Ty, bits: i64) -> String {
    match ty.bits {
        32 if ty.is_float() => format!("{:?}", f32::from_bits(bits as u32)),
        64 if ty.is_float() => format!("{:?}", f64::from_bits(bits as u64)),
        1 => (bits != 0).to_string(),
        _ => bits.to_string(),
    }
}

impl Lowering<'_> {
    /// The IR's name for a value, a constant's value, or a number that is unique in the function.
    pub fn name_of(&self, id: NodeId) -> String {
        let node = &self.graph[id];
        match node.op {
            op::CONST | op::IMMEDIATE => spell_lane(node.ty, node.payload),
            op::POISON | op::UNDEF | op::NONE | op::ENTRY => self.vocabulary().op(node.op).name.clone(),
            op::SYMBOL | op::RELOCATION => format!("@{}", self.graph.symbols[node.payload as u32 as usize].name),
            op::BUILD if node.operands.len() <= 16 && self.graph.is_constant(id) => {
                format!("<{}>", node.operands.iter().map(|&lane| self.name_of(lane)).collect::<Vec<_>>().join(", "))
            }
            _ => match (self.names.get(&id), node.op) {
                (Some(name), _) => name.clone(),
                (None, op::BITCAST | op::VIEW) if self.names.contains_key(&node.operands[0]) => {
                    self.name_of(node.operands[0])
                }
                (None, op::FRAME | op::SLOT) => format!("slot{}", node.payload),
                (None, _) => format!("t{}", id.0),
            },
        }
    }

    /// A node with those of its operands that `opens` accepts written out.
    pub(crate) fn describe(&self, id: NodeId, opens: &dyn Fn(NodeId) -> bool) -> String {
        let mut text = String::new();
        self.write(id, opens, 0, &mut text);
        text
    }

    fn write(&self, id: NodeId, opens: &dyn Fn(NodeId) -> bool, depth: u32, text: &mut String) {
        let node = &self.graph[id];
        let is_leaf =
            node.operands.is_empty() && !op::is_instruction(node.op) || depth > 0 && self.graph.is_constant(id);
        if is_leaf || !opens(id) || depth > MAX_DEPTH || text.len() > MAX_LENGTH {
            return text.push_str(&self.name_of(id));
        }
        let info = self.vocabulary().op(node.op);
        _ = write!(text, "({}", info.name);
        if node.ty.is_value() {
            _ = write!(text, ":{}", node.ty);
        }
        if node.op == op::SHUFFLE {
            let lanes: Vec<_> =
                self.graph.mask(node).iter().map(|lane| lane.map_or("_".into(), |lane| lane.to_string())).collect();
            _ = write!(text, " [{}]", lanes.join(","));
        } else if let Some(kind) = info.payload {
            let kind = if node.payload < 0 { Kind::Int } else { kind };
            _ = write!(text, " {}", self.vocabulary().spell(kind, node.payload));
        }
        for &operand in &node.operands {
            text.push(' ');
            self.write(operand, opens, depth + 1, text);
        }
        text.push(')');
    }
}
