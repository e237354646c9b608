//! The System V calling conventions, as `llc` extends them to every type of the IR.

mod i386;
mod x86_64;

use crate::Subtarget;
use crate::features::{Feature, Features, Mode};
use crate::registers::{RAX, RCX, RDX, VECTOR, XMM0, class_of, xmm};
use whyasm_codegen::abi::{Convention, Location, Part, Placement, VariadicList};
use whyasm_codegen::mir::Reg;
use whyasm_rules::{Op, Ty};

/// In the order they take results.
const SCRATCH: [Reg; 3] = [RAX, RDX, RCX];

#[derive(Clone, Copy, Debug)]
pub struct Abi {
    pub features: Features,
    /// `fastcc`, which in 64 bits differs only in where a third float is returned.
    pub is_fast: bool,
    /// What keeps the function from using vector registers.
    pub vector_ban: Option<&'static str>,
}

/// The arguments that go on the stack, each in whole words.
struct Stack {
    word: u32,
    end: u32,
}

impl Stack {
    fn take(&mut self, bytes: u64, align: u64) -> Location {
        let align = self.word.max(align as u32);
        let offset = self.end.next_multiple_of(align);
        self.end = offset + (bytes as u32).next_multiple_of(self.word).max(self.word);
        Location::Stack(offset, align)
    }
}

/// In 32 bits, the register for the target of a tail call: one that neither an argument nor the epilogue writes.
pub fn free_scratch(is_taken: impl Fn(Reg) -> bool) -> Option<Reg> {
    SCRATCH.into_iter().find(|&reg| !is_taken(reg))
}

impl Abi {
    fn is_narrow(&self) -> bool {
        self.features.is(Mode::Bits32)
    }

    /// How many vector registers a result of this kind may reach, and whether the x87 stack takes what is left.
    fn result_room(&self, part: &Part) -> (u16, bool) {
        let is_soft = part.whole.is_float() && !matches!(part.whole.bits, 32 | 64);
        match (self.is_narrow(), is_soft) {
            _ if part.ty.is_vector() && part.whole.bits <= 64 => (4, false),
            (_, false) if self.is_fast || part.is_inreg => (3, true),
            (true, false) => (0, true),
            (true, true) => (3, false),
            (false, true) if part.whole.bits == 16 => (3, false),
            (false, _) => (2, !is_soft),
        }
    }
}

impl Convention for Abi {
    fn refusal(&self, ty: Ty) -> Option<String> {
        if let Some(ban) = self.vector_ban.filter(|_| ty.is_vector() || ty.is_float()) {
            return Some(format!("passing a {ty} without vector registers ({ban})"));
        }
        let differs = self.features.has(Feature::Avx512) && ty.is_vector() && (ty.size() > 256 || ty.bits == 1);
        differs.then(|| format!("passing a {ty} in AVX-512's registers"))
    }

    fn part_type(&self, ty: Ty) -> Ty {
        let longest = self.features.vector_bits();
        let scalar = ty.lane().with_bits(ty.bits.next_power_of_two().clamp(8, 64));
        let lanes = ty.lanes().next_power_of_two();
        let register = match scalar.bits == ty.bits {
            _ if lanes == 1 || ty.bits > 64 => None,
            // A power of two of ordinary lanes is widened or split to suit. Another number must round up to a register.
            true if lanes == ty.lanes() => Some(ty.with_lanes(lanes.clamp(128 / ty.bits, longest / ty.bits))),
            true => Some(ty.with_lanes(lanes)).filter(|padded| (128..=longest).contains(&padded.size())),
            // Odd lanes are widened until they fill one register.
            false => Some(ty.with_bits(scalar.bits.max(128 / lanes)))
                .filter(|wide| lanes == ty.lanes() && wide.size() <= longest),
        };
        let word = 8 * u32::from(self.features.word_bytes());
        register.unwrap_or(if scalar.is_int() { scalar.with_bits(scalar.bits.min(word)) } else { scalar })
    }

    fn soft_part_type(&self, ty: Ty, _: bool) -> Option<Ty> {
        let lanes = self.part_type(ty.as_int().with_lanes(ty.lanes().max(8)));
        Some(match ty.bits {
            16 if ty.is_vector() && lanes.is_vector() => lanes,
            16 => Ty::float(32),
            _ if self.is_narrow() => Ty::int(32),
            _ => Ty::int(64).with_lanes(2),
        })
    }

    fn runtime_takes_integer_halves(&self) -> bool {
        self.features.is(Mode::Darwin)
    }

    fn extended_bits(&self, ty: Ty, is_result: bool) -> u32 {
        if is_result && matches!(ty.bits, 1 | 8 | 16) { 8 } else { 32 }
    }

    fn place_arguments(&self, parts: &[Part], variadic: bool) -> Placement {
        if self.is_narrow() { i386::place(self, parts, variadic) } else { x86_64::place(parts, variadic) }
    }

    fn place_results(&self, parts: &[Part]) -> Option<Vec<Location>> {
        let (mut general, mut vectors, mut pushed) = (SCRATCH.into_iter(), 0, 0..2);
        let place = |part: &Part| {
            if class_of(part.ty).class != VECTOR {
                return general.next().map(Location::Register);
            }
            let (registers, may_push) = self.result_room(part);
            if vectors < registers {
                vectors += 1;
                return Some(Location::Register(xmm(vectors - 1)));
            }
            pushed.next().filter(|_| may_push).map(|_| Location::Pushed)
        };
        parts.iter().map(place).collect()
    }

    fn returns_result_address(&self) -> bool {
        true
    }

    fn runtime_function(&self, op: Op, ty: Ty) -> Option<&'static str> {
        i386::DIVISIONS.iter().find(|row| row.0 == op && ty == Ty::int(64)).map(|row| row.1)
    }

    fn popped_bytes(&self, parts: &[Part]) -> u32 {
        let is_on_stack = |first: &Part| first.is_result_address && !first.is_inreg;
        if self.is_narrow() && !self.is_fast && parts.first().is_some_and(is_on_stack) { 4 } else { 0 }
    }

    fn jump_obstacle(&self, arguments: &[Location], is_local: Option<bool>) -> Option<&'static str> {
        match is_local {
            Some(false) if self.features.has_table_register() => {
                Some("the way to another module needs ebx, which is restored first")
            }
            None if self.is_narrow() && free_scratch(|reg| arguments.contains(&Location::Register(reg))).is_none() => {
                Some("arguments fill every register that could hold the callee's address")
            }
            _ => None,
        }
    }

    fn runtime_result(&self) -> Option<Reg> {
        self.is_narrow().then_some(XMM0)
    }

    fn exception_registers(&self) -> Option<[Reg; 2]> {
        Some([RAX, RDX])
    }
}

pub fn variadic_list(features: Features) -> &'static dyn VariadicList<Subtarget> {
    if features.is(Mode::Bits32) { &i386::LIST } else { &x86_64::List }
}
