//! Arguments in 32 bits: on the stack, but for the first few vectors and what `inreg` or `fastcc` asks for.

use super::{Abi, SCRATCH, Stack};
use crate::features::Mode;
use crate::registers::{RCX, RDX, VECTOR, class_of, xmm};
use whyasm_codegen::abi::{Location, Part, Placement, PointerList};
use whyasm_codegen::graph::op;
use whyasm_rules::{Op, Ty};

pub const DIVISIONS: [(Op, &str); 4] =
    [(op::UDIV, "__udivdi3"), (op::SDIV, "__divdi3"), (op::UREM, "__umoddi3"), (op::SREM, "__moddi3")];

pub const LIST: PointerList = PointerList { word_bytes: 4, align: alignment };

fn alignment(ty: Ty) -> u64 {
    if ty.is_vector() || ty.bits == 128 { ty.bytes().next_power_of_two().into() } else { 4 }
}

pub fn place(abi: &Abi, parts: &[Part], variadic: bool) -> Placement {
    let (mut stack, mut vectors) = (Stack { word: 4, end: 0 }, 0);
    let mut general = if abi.is_fast { [RCX, RDX].iter() } else { SCRATCH.iter() };
    let place = |part: &Part| {
        if let Some((bytes, align)) = part.byval {
            return stack.take(bytes, align);
        }
        let is_wanted = abi.is_fast || part.is_inreg && !variadic;
        if class_of(part.ty).class != VECTOR {
            let starts_128 =
                part.whole.bits == 128 && !part.whole.is_vector() && part.index == 0 && !part.is_member && !abi.is_fast;
            let register = if is_wanted { general.next() } else { None };
            return register
                .map_or_else(|| stack.take(4, if starts_128 { 16 } else { 4 }), |&reg| Location::Register(reg));
        }
        let registers = if part.ty.is_vector() && abi.features.is(Mode::Darwin) { 4 } else { 3 };
        let is_half = part.whole.bits == 16 && abi.is_fast;
        if (part.ty.is_vector() || is_wanted && !is_half) && !variadic && vectors < registers {
            vectors += 1;
            return Location::Register(xmm(vectors - 1));
        }
        stack.take(part.ty.bytes().into(), if abi.is_fast { part.ty.bytes().into() } else { alignment(part.ty) })
    };
    Placement { locations: parts.iter().map(place).collect(), extra: None }
}
