//! Variadic arguments. On Linux they come in registers as named ones do, and elsewhere always on the stack.

use crate::subtarget::{Builder, Subtarget};
use whyasm_codegen::abi::{Location, Part, PointerList, VariadicList};
use whyasm_codegen::graph::{Predicate, op};
use whyasm_codegen::mir::SlotKind;
use whyasm_rules::{NodeId, Ty};

const WORD: Ty = Ty::int(32);
const SAVED_BYTES: u64 = 4 * crate::abi::ARGUMENT_REGISTERS as u64;

pub const ON_STACK: PointerList = PointerList { word_bytes: 4, align: alignment };

fn alignment(ty: Ty) -> u64 {
    if ty.bytes() > 4 { 8 } else { 4 }
}

/// Three pointers: to the next saved register, to the end of those, and to the next argument on the stack.
pub struct InRegisters;

impl VariadicList<Subtarget> for InRegisters {
    fn bytes(&self) -> u64 {
        12
    }

    fn start(
        &self,
        cx: &mut Builder,
        memory: &mut NodeId,
        named: (&[Part], &[Location]),
        stack_bytes: u32,
    ) -> Vec<NodeId> {
        let end = |(part, location): (&Part, &Location)| match *location {
            Location::Register(reg) => 4 * u64::from(reg.0) + alignment(part.ty),
            _ if part.byval.is_some() => 0,
            _ => SAVED_BYTES,
        };
        let first = named.0.iter().zip(named.1).map(end).max().unwrap_or(0);
        let area = || "the area for the argument registers".to_owned();
        let (saved, access) =
            (cx.as_part(area, |cx| cx.stack_slot(SlotKind::Local, SAVED_BYTES, 8)), cx.stack_access(8));
        for offset in (first..SAVED_BYTES).step_by(4) {
            let value = cx.intern(op::ARGUMENT, WORD, offset as i64 / 4, &[]);
            *memory = cx.store(value, access, *memory, saved, offset);
        }
        let incoming = SlotKind::Incoming(stack_bytes.next_multiple_of(4));
        let rest = cx.as_part(|| "the variable arguments on the stack".to_owned(), |cx| cx.stack_slot(incoming, 0, 1));
        let start = cx.as_part(|| "the address of the first saved register".to_owned(), |cx| cx.offset(saved, first));
        let end = cx.as_part(|| "the address past the saved registers".to_owned(), |cx| cx.offset(saved, SAVED_BYTES));
        vec![start, end, rest]
    }

    /// Once an argument has come from the stack, the first pointer follows the third, which is past the second.
    fn next(&self, cx: &mut Builder, memory: &mut NodeId, list: NodeId, ty: Ty) -> Result<NodeId, String> {
        if ty.bytes() > 8 {
            return Err(format!("`va_arg` of type {ty}"));
        }
        let (access, size) = (cx.stack_access(4), alignment(ty));
        let fields =
            [(0, "the next saved register"), (4, "the end of the saved registers"), (8, "the next stack argument")];
        let [saved, end, stack] = fields.map(|(at, what)| {
            cx.as_part(|| format!("the pointer to {what}"), |cx| cx.load(WORD, access, *memory, list, at))
        });
        let [among_saved, on_stack] = [saved, stack].map(|pointer| {
            let raised = cx.offset(pointer, size - 4);
            let role = || format!("{pointer}, rounded up to a multiple of {size}");
            cx.as_part(role, |cx| cx.binary_with(op::AND, raised, -(size as i64)))
        });
        let role = |text: &'static str| move || text.to_owned();
        let is_saved =
            cx.as_part(role("whether a saved register is left"), |cx| cx.compare(Predicate::ULT, among_saved, end));
        let address = cx.as_part(role("the argument's address"), |cx| cx.choose(is_saved, among_saved, on_stack));
        let next = cx.as_part(role("the address after the argument"), |cx| cx.offset(address, size));
        let next_on_stack =
            cx.as_part(role("the new pointer to the stack arguments"), |cx| cx.choose(is_saved, stack, next));
        *memory = cx.store(next, access, *memory, list, 0);
        *memory = cx.store(next_on_stack, access, *memory, list, 8);
        Ok(address)
    }
}
