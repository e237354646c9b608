//! What the passes find out about one function.

pub mod flow;
pub mod frame;
pub mod launch;
pub mod levels;
pub mod waiting;

use crate::hardware::registers::Bank;
use crate::hardware::table::{Form, Kind};
use crate::hardware::{ops, registers};
use frame::Frame;
use launch::Inputs;
use levels::Divergence;
use std::ops::Range;
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::mir::Reg;
use whyasm_rules::{NodeId, Ty};

#[derive(Default)]
pub struct State {
    pub(crate) divergence: Divergence,
    pub(crate) frame: Frame,
    pub(crate) inputs: Inputs,
    /// It calls an intrinsic that goes through a buffer's descriptor.
    pub(crate) has_buffers: bool,
    /// The waves that its order of instructions would allow, if it has values enough to lose one.
    pub(crate) reachable_waves: Option<u32>,
    /// Where its descriptor stands in the listing's text.
    pub(crate) descriptor_text: Range<usize>,
}

impl State {
    /// The bank of a selected value that takes one register, or one mask.
    pub(crate) fn bank(&self, graph: &Graph, id: NodeId) -> Bank {
        let node = &graph[id];
        let is_vector = match node.op {
            _ if node.ty == Ty::BOOL => return Bank::Mask,
            op::RESULT => self.bank(graph, node.operands[0]) == Bank::Vector,
            op::CALL => true,
            op::ARGUMENT => registers::is_vector(Reg(node.payload as u16)),
            op::PARAM => !self.divergence.is_scalar_param(id),
            ops::UNDEFINED => node.payload == 1,
            other => ops::row(other).is_some_and(|row| {
                !row.form.is_scalar_alu() && row.form != Form::Smem && row.results.first() != Some(&Kind::S32)
            }),
        };
        if is_vector { Bank::Vector } else { Bank::Scalar }
    }
}
