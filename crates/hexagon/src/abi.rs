//! The calling convention, as `llc` extends it to every type of the IR, and the registers that allocation may use.

use crate::registers::{LOOPS, Units};
use crate::subtarget::Core;
use whyasm_codegen::abi::{Convention, Location, Part, Placement};
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::{Function, Reg, RegSet, VReg, VRegInfo};
use whyasm_rules::{Op, Ty};

pub const WORD: VRegInfo = VRegInfo { class: 0, bytes: 4 };
pub const PAIR: VRegInfo = VRegInfo { class: 1, bytes: 8 };
pub const PREDICATE: VRegInfo = VRegInfo { class: 2, bytes: 4 };

/// r16 to r27.
pub const CALLEE_SAVED: Units = 0x0fff_0000;
/// r0 to r15, r28, the predicates and the loops.
pub const CALLER_SAVED: Units = 0x3f_1000_ffff;
pub const DESTROYED_BY_CALLS: RegSet = RegSet::of_word(CALLER_SAVED & !(1 << SCRATCH | LOOPS[0] | LOOPS[1]));
/// Kept out of allocation, for moves that need a register on their way.
pub const SCRATCH: i32 = 28;
/// Points at the locals of a frame that is both realigned and growing.
pub const BASE: i32 = 27;

pub const ARGUMENT_REGISTERS: u16 = 6;
const RESULT_REGISTERS: u16 = 2;

/// The runtime's functions that are Hexagon's own, by the width of their operands.
const RUNTIME: [(Op, u32, &str); 14] = [
    (op::UDIV, 32, "__hexagon_udivsi3"),
    (op::SDIV, 32, "__hexagon_divsi3"),
    (op::UREM, 32, "__hexagon_umodsi3"),
    (op::SREM, 32, "__hexagon_modsi3"),
    (op::UDIV, 64, "__hexagon_udivdi3"),
    (op::SDIV, 64, "__hexagon_divdi3"),
    (op::UREM, 64, "__hexagon_umoddi3"),
    (op::SREM, 64, "__hexagon_moddi3"),
    (op::FADD, 64, "__hexagon_adddf3"),
    (op::FSUB, 64, "__hexagon_subdf3"),
    (op::FMUL, 64, "__hexagon_muldf3"),
    (op::FDIV, 64, "__hexagon_divdf3"),
    (op::SQRT, 32, "__hexagon_sqrtf"),
    (op::SQRT, 64, "sqrt"),
];

pub fn class_of(ty: Ty) -> VRegInfo {
    match ty.size() {
        1 => PREDICATE,
        64 => PAIR,
        _ => WORD,
    }
}

/// How many units a value takes.
pub fn width(function: &Function, value: VReg) -> u16 {
    if function.vregs[value.index()].class == PAIR.class { 2 } else { 1 }
}

/// The units of a value in this register.
pub fn units_of(function: &Function, value: VReg, reg: Reg) -> Units {
    ((1 << width(function, value)) - 1) << reg.0
}

/// Takes the next register. A pair starts at an even one, as does a value of several parts, and one that is skipped
/// stays unused.
fn next_register(taken: &mut u16, part: &Part, limit: u16) -> Option<Location> {
    let width = if part.ty.size() == 64 { 2 } else { 1 };
    let starts_several = part.index == 0 && part.whole.lanes() > part.ty.lanes();
    let first = taken.next_multiple_of(if starts_several { 2 } else { width });
    *taken = limit.min(first + width);
    (first + width <= limit).then_some(Location::Register(Reg(first)))
}

impl Convention for Core {
    fn refusal(&self, ty: Ty) -> Option<String> {
        let is_hvx = self.has_hvx && ty.is_vector() && (ty.size() > 64 || ty.bits == 1 && ty.lanes() > 8);
        is_hvx.then(|| format!("passing a {ty} where HVX may take it"))
    }

    /// `llc` returns these in memory, in a form of its own that differs with their length.
    fn result_refusal(&self, ty: Ty) -> Option<String> {
        (ty.bits == 1 && ty.lanes() > 1).then(|| format!("returning a {ty}"))
    }

    fn part_type(&self, ty: Ty) -> Ty {
        let scalar = ty.lane().with_bits(if ty.bits > 32 { 64 } else { 32 });
        let (lanes, bits) = (ty.lanes().next_power_of_two(), ty.bits.next_power_of_two().max(8));
        let register = match ty.bits {
            _ if lanes == 1 || ty.is_float() || bits > 32 => None,
            1 => Some(ty.with_lanes(lanes.min(8)).with_bits(64 / lanes.min(8)))
                .filter(|_| lanes <= 8 || lanes == ty.lanes()),
            8 if lanes == 2 => None,
            _ if bits != ty.bits && lanes * bits > 64 => None,
            // Lanes are widened until they fill a register, or else split over pairs.
            _ if lanes == ty.lanes() => Some(ty.with_bits(bits.max(32 / lanes)).with_lanes(lanes.min(64 / bits))),
            _ => Some(ty.with_bits(bits).with_lanes(lanes)).filter(|padded| bits == ty.bits && padded.size() <= 64),
        };
        register.unwrap_or(scalar)
    }

    fn extended_bits(&self, _: Ty, _: bool) -> u32 {
        32
    }

    fn place_arguments(&self, parts: &[Part], _: bool) -> Placement {
        let (mut taken, mut stack) = (0, 0u32);
        let place = |part: &Part| {
            let in_memory = part.byval.map(|(bytes, align)| (bytes.max(8) as u32, align as u32));
            let may_take_register = in_memory.is_none() && (self.is_musl || !part.is_unnamed);
            let register = may_take_register.then(|| next_register(&mut taken, part, ARGUMENT_REGISTERS)).flatten();
            register.unwrap_or_else(|| {
                let (bytes, align) = in_memory.unwrap_or((part.ty.bytes(), part.ty.bytes()));
                let offset = stack.next_multiple_of(align);
                stack = offset + bytes;
                Location::Stack(offset, align.min(8))
            })
        };
        Placement { locations: parts.iter().map(place).collect(), extra: None }
    }

    fn place_results(&self, parts: &[Part]) -> Option<Vec<Location>> {
        let mut taken = 0;
        let place = |part: &Part| next_register(&mut taken, part, RESULT_REGISTERS);
        parts.iter().map(place).collect()
    }

    fn returns_result_address(&self) -> bool {
        false
    }

    fn runtime_function(&self, op: Op, ty: Ty) -> Option<&'static str> {
        RUNTIME.iter().find(|known| (known.0, known.1) == (op, ty.size())).map(|known| known.2)
    }
}
