//! How a function reads its variadic arguments.

use super::{Location, Part};
use crate::graph::op;
use crate::mir::SlotKind;
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_rules::{NodeId, Ty};

/// What a `va_list` is. Each method is given the block's last effect, which it may move on.
pub trait VariadicList<T: Machinery> {
    fn bytes(&self) -> u64;
    /// Runs as the function starts, and gives the values that `va_start` stores, one after another. The named
    /// arguments are `named`, with their places, and take the first `stack_bytes` of the stack.
    fn start(
        &self,
        cx: &mut Builder<T>,
        memory: &mut NodeId,
        named: (&[Part], &[Location]),
        stack_bytes: u32,
    ) -> Vec<NodeId>;
    /// Moves the list on, and gives the address of the argument, or the reason why it cannot.
    fn next(&self, cx: &mut Builder<T>, memory: &mut NodeId, list: NodeId, ty: Ty) -> Result<NodeId, String>;
}

/// A list that is one pointer into the stack, where each argument takes whole words.
pub struct PointerList {
    pub word_bytes: u64,
    /// The alignment of an argument of this type.
    pub align: fn(Ty) -> u64,
}

impl<T: Machinery> VariadicList<T> for PointerList {
    fn bytes(&self) -> u64 {
        self.word_bytes
    }

    fn start(&self, cx: &mut Builder<T>, _: &mut NodeId, _: (&[Part], &[Location]), stack_bytes: u32) -> Vec<NodeId> {
        vec![cx.stack_slot(SlotKind::Incoming(stack_bytes.next_multiple_of(self.word_bytes as u32)), 0, 1)]
    }

    fn next(&self, cx: &mut Builder<T>, memory: &mut NodeId, list: NodeId, ty: Ty) -> Result<NodeId, String> {
        let (access, align) = (cx.stack_access(self.word_bytes), (self.align)(ty));
        let mut address = cx.load(cx.stack_pointer_type(), access, *memory, list, 0);
        if align > self.word_bytes {
            let raised = cx.offset(address, align - 1);
            address = cx.binary_with(op::AND, raised, -(align as i64));
        }
        let next = cx.offset(address, u64::from(ty.bytes()).next_multiple_of(self.word_bytes));
        *memory = cx.store(next, access, *memory, list, 0);
        Ok(address)
    }
}
