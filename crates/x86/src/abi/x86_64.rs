//! Arguments in 64 bits: six in general registers, eight in vector registers, and the rest on the stack.

use super::Stack;
use crate::registers::{R8, R9, RAX, RCX, RDI, RDX, RSI, VECTOR, class_of, xmm};
use crate::subtarget::Builder;
use whyasm_codegen::abi::{Location, Part, Placement, VariadicList};
use whyasm_codegen::graph::{Predicate, op};
use whyasm_codegen::mir::{Reg, SlotKind};
use whyasm_rules::{NodeId, Ty};

const GENERAL: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const VECTORS: u16 = 8;

pub fn place(parts: &[Part], variadic: bool) -> Placement {
    let (mut general, mut vectors, mut stack) = (0, 0, Stack { word: 8, end: 0 });
    let mut locations: Vec<Location> = Vec::with_capacity(parts.len());
    for part in parts {
        let bytes = part.ty.bytes().into();
        // The halves of an `i128` stay together, in two registers or in one aligned slot.
        let is_i128 = part.whole == Ty::int(128) && !part.is_member;
        locations.push(match part.byval {
            Some((bytes, align)) => stack.take(bytes, align),
            None if class_of(part.ty).class == VECTOR => {
                let fits = vectors < VECTORS && !(variadic && bytes > 16);
                vectors += u16::from(fits);
                if fits { Location::Register(xmm(vectors - 1)) } else { stack.take(bytes, bytes) }
            }
            None if is_i128 && part.index == 0 && general + 2 > GENERAL.len() => stack.take(8, 16),
            None if is_i128 && part.index == 1 && matches!(locations.last(), Some(Location::Stack(..))) => {
                stack.take(8, 8)
            }
            None if general == GENERAL.len() => stack.take(8, 8),
            None => {
                general += 1;
                Location::Register(GENERAL[general - 1])
            }
        });
    }
    Placement { locations, extra: variadic.then_some((RAX, Ty::int(32), vectors.into())) }
}

/// A `va_list`: an offset among the saved registers for each kind of them, the next argument on the stack, and where
/// the registers are saved.
pub struct List;

/// Where the saved general registers end, and the vector registers after them.
const SAVED_ENDS: [u64; 2] = [8 * GENERAL.len() as u64, 8 * GENERAL.len() as u64 + 16 * VECTORS as u64];

impl VariadicList<crate::Subtarget> for List {
    fn bytes(&self) -> u64 {
        24
    }

    fn start(
        &self,
        cx: &mut Builder,
        memory: &mut NodeId,
        (_, named): (&[Part], &[Location]),
        stack_bytes: u32,
    ) -> Vec<NodeId> {
        let (saved, access) = (cx.stack_slot(SlotKind::Local, SAVED_ENDS[1], 16), cx.stack_access(16));
        let kinds = [(GENERAL.to_vec(), Ty::int(64)), ((0..VECTORS).map(xmm).collect(), Ty::float(32).with_lanes(4))];
        let (mut fields, mut offset) = (Vec::new(), 0);
        for (registers, ty) in kinds {
            let mut first_free = offset;
            for reg in registers {
                if named.contains(&Location::Register(reg)) || ty.is_vector() && cx.habits.spares_vectors {
                    first_free += u64::from(ty.bytes());
                } else {
                    let value = cx.intern(op::ARGUMENT, ty, reg.0.into(), &[]);
                    *memory = cx.store(value, access, *memory, saved, offset);
                }
                offset += u64::from(ty.bytes());
            }
            fields.push(cx.int(Ty::int(32), first_free as i64));
        }
        fields.extend([cx.stack_slot(SlotKind::Incoming(stack_bytes.next_multiple_of(8)), 0, 1), saved]);
        fields
    }

    fn next(&self, cx: &mut Builder, memory: &mut NodeId, list: NodeId, ty: Ty) -> Result<NodeId, String> {
        let kind = usize::from(class_of(ty).class == VECTOR);
        let (step, field) = (8 << kind, 4 * kind as u64);
        if ty.bytes() > step {
            return Err(format!("`va_arg` of type {ty}"));
        }
        let (word, access) = (Ty::int(64), cx.stack_access(8));
        let [offset, stack, saved] =
            [(Ty::int(32), field), (word, 8), (word, 16)].map(|(ty, at)| cx.load(ty, access, *memory, list, at));
        let is_saved = cx.compare_with(Predicate::ULT, offset, SAVED_ENDS[kind] as i64);
        let size = u64::from(ty.bytes()).next_multiple_of(8);
        let raised = cx.offset(stack, size - 8);
        let on_stack = if size > 8 { cx.binary_with(op::AND, raised, -16) } else { stack };
        let (next_offset, next_stack) = (cx.offset(offset, step.into()), cx.offset(on_stack, size));
        for (at, [if_saved, if_not]) in [(field, [next_offset, offset]), (8, [stack, next_stack])] {
            let moved = cx.choose(is_saved, if_saved, if_not);
            *memory = cx.store(moved, access, *memory, list, at);
        }
        let wide = cx.cast(op::ZEXT, word, offset);
        let among_saved = cx.binary(op::ADD, saved, wide);
        Ok(cx.choose(is_saved, among_saved, on_stack))
    }
}
