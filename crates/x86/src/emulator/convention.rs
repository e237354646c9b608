//! Where `llc`'s code expects arguments and leaves results.

use super::state::{RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, ST0, XMM0};
use crate::features::Feature;
use crate::{Features, Mode};
use whyasm_ir::FloatKind;
use whyasm_judge::cpu::{Argument, Passed, Place, Plan, Prototype, Roles};
use whyasm_judge::{Class, Leaf};

static WIDE: Roles = Roles {
    word_bytes: 8,
    has_pairs: false,
    stack_pointer: RSP as u8,
    stack_align: 16,
    call_align: 16,
    link: None,
    preserved: &[(RBX as u8, "rbx"), (RBP as u8, "rbp"), (12, "r12"), (13, "r13"), (14, "r14"), (15, "r15")],
};

static NARROW: Roles = Roles {
    word_bytes: 4,
    has_pairs: false,
    stack_pointer: RSP as u8,
    stack_align: 16,
    call_align: 16,
    link: None,
    preserved: &[(RBX as u8, "ebx"), (RBP as u8, "ebp"), (RSI as u8, "esi"), (RDI as u8, "edi")],
};

/// Only Linux and Darwin keep the stack of 32-bit code aligned.
static LOOSE: Roles = Roles { call_align: 4, ..NARROW };

const SCRATCH: &[usize] = &[RAX, RDX, RCX];

#[derive(Clone, Copy)]
pub struct Platform {
    pub is_narrow: bool,
    is_darwin: bool,
    is_linux: bool,
    vector_bytes: u32,
    has_avx512: bool,
    /// As in Darwin's runtime library.
    has_integer_halves: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bank {
    General,
    Float,
    Vector,
}

/// What is left for the next argument.
struct Room {
    general: &'static [usize],
    vectors: u8,
    stack_bytes: u64,
    word: u64,
}

impl Room {
    fn general(&mut self) -> Option<Place> {
        self.general.split_off_first().map(|&number| Place::Register(number as u8))
    }

    fn vector(&mut self, limit: u8) -> Option<Place> {
        let free = (self.vectors < limit).then_some(Place::Register(XMM0 + self.vectors));
        self.vectors += u8::from(free.is_some());
        free
    }

    fn stack(&mut self, bytes: u64, align: u64) -> Place {
        let offset = self.stack_bytes.next_multiple_of(align.max(self.word));
        self.stack_bytes = offset + bytes.max(1).next_multiple_of(self.word);
        Place::Stack(offset)
    }
}

impl Platform {
    pub fn of(features: Features) -> Self {
        Self {
            is_narrow: features.is(Mode::Bits32),
            is_darwin: features.is(Mode::Darwin),
            is_linux: features.is(Mode::Linux),
            vector_bytes: features.vector_bits() / 8,
            has_integer_halves: false,
            has_avx512: features.has(Feature::Avx512),
        }
    }

    pub fn has_avx(self) -> bool {
        self.vector_bytes > 16
    }

    pub fn roles(self) -> &'static Roles {
        match (self.is_narrow, self.is_linux || self.is_darwin) {
            (false, _) => &WIDE,
            (true, true) => &NARROW,
            (true, false) => &LOOSE,
        }
    }

    /// A vector is widened or split to fill registers where it can be, and else goes lane by lane.
    fn cut(self, leaf: Leaf) -> (Passed, Bank) {
        let (count, bytes) = (leaf.count.next_power_of_two(), leaf.width.next_power_of_two().div_ceil(8));
        let (is_whole, is_usual, word) = (count == leaf.count, 8 * bytes == leaf.width, self.roles().word_bytes as u32);
        let goes_as_integer = self.has_integer_halves && bytes == 2 || self.is_narrow && bytes == 16;
        let (lane, is_float) = (
            if is_usual { bytes } else { bytes.max(16 / count) },
            matches!(leaf.class, Class::Float(_)) && !goes_as_integer,
        );
        let fits = (16..=self.vector_bytes).contains(&(lane * count));
        let is_packed =
            if is_usual { is_whole || fits || is_float && bytes == 2 && count <= 8 } else { is_whole && fits };
        if (count > 1 || leaf.is_vector && is_float && bytes == 2) && bytes <= 8 && is_packed {
            (Passed::new(lane, (lane * count).clamp(16, self.vector_bytes)), Bank::Vector)
        } else if is_float {
            (Passed::new(bytes, bytes), Bank::Float)
        } else {
            let own = if leaf.is_vector { bytes } else { leaf.width.div_ceil(8) };
            (Passed::new(own.next_multiple_of(word), word), Bank::General)
        }
    }

    /// Absent if it goes through a hidden pointer.
    fn result(self, prototype: &Prototype) -> Option<Vec<Passed>> {
        let has_three = prototype.convention.is_some() || prototype.is_result_inreg;
        let floats = if has_three { 3 } else { 2 * u8::from(!self.is_narrow) };
        let (mut room, mut stacked) = (Room { general: SCRATCH, vectors: 0, stack_bytes: 0, word: 0 }, 0..2);
        let place = |&leaf: &Leaf| {
            let (mut passed, bank) = self.cut(leaf);
            let is_half = leaf.width == 16;
            for _ in 0..passed.count(leaf) {
                passed.places.push(match bank {
                    Bank::General => room.general(),
                    Bank::Vector => room.vector(4),
                    Bank::Float if is_half => room.vector(3),
                    Bank::Float if leaf.width > 64 => room.vector(2),
                    Bank::Float => room.vector(floats).or_else(|| stacked.next().map(|_| Place::Register(ST0))),
                }?);
            }
            Some(passed)
        };
        prototype.result.iter().map(place).collect()
    }

    fn argument(self, room: &mut Room, param: &Argument, leaf: Leaf, is_fast: bool, is_variadic: bool) -> Passed {
        let (mut passed, bank) = self.cut(leaf);
        let (bytes, count) = (passed.part_bytes as u64, passed.count(leaf));
        if let Some((bytes, align)) = param.byval {
            return Passed { places: vec![room.stack(bytes, align)], ..passed };
        }
        // The parts of an `i128` stay together, in registers or in one aligned slot.
        let is_i128 = bank == Bank::General && leaf.width == 128 && !leaf.is_vector && !param.is_aggregate;
        let may_use_registers = match self.is_narrow {
            true if bank == Bank::General => is_fast || param.is_inreg && !is_variadic,
            true => !is_variadic && (bank == Bank::Vector || is_fast && leaf.width > 16 || !is_fast && param.is_inreg),
            false => !(is_i128 && room.general.len() < 2 || is_variadic && bytes > 16),
        };
        let vectors = if self.is_narrow { 3 + u8::from(self.is_darwin && bank == Bank::Vector) } else { 8 };
        for index in 0..count {
            let register = match bank {
                _ if !may_use_registers => None,
                Bank::General => room.general(),
                _ => room.vector(vectors),
            };
            let align = if is_i128 && index == 0 && !is_fast {
                16
            } else if bank == Bank::Vector || is_fast || !self.is_narrow {
                bytes
            } else {
                4
            };
            passed.places.push(register.unwrap_or_else(|| room.stack(bytes, align)));
        }
        passed
    }

    pub fn plan(mut self, prototype: &Prototype) -> Result<Plan, String> {
        let mut leaves = prototype.params.iter().flat_map(|param| param.leaves).chain(prototype.result);
        let has_quad = leaves.clone().any(|leaf| leaf.class == Class::Float(FloatKind::Fp128));
        self.has_integer_halves = self.is_darwin && prototype.is_runtime && !has_quad;
        let is_foreign = |leaf: &Leaf| {
            matches!(leaf.class, Class::Float(FloatKind::X86Fp80 | FloatKind::PpcFp128))
                || self.has_avx512 && leaf.is_vector && (leaf.width == 1 || leaf.width * leaf.count > 256)
        };
        if let Some(name) = prototype.convention.filter(|name| !["fastcc", "spir_kernel", "spir_func"].contains(name)) {
            return Err(format!("the convention `{name}` is not emulated"));
        } else if leaves.any(is_foreign) {
            return Err(
                "the emulator passes no x87 or PowerPC long doubles, and nothing in AVX-512's registers".to_owned()
            );
        }
        let (word, is_fast) = (self.roles().word_bytes as u64, self.is_narrow && prototype.convention.is_some());
        let general = if !self.is_narrow {
            &[RDI, RSI, RDX, RCX, 8, 9]
        } else if is_fast {
            &[RCX, RDX]
        } else {
            SCRATCH
        };
        let (mut room, result) = (Room { general, vectors: 0, stack_bytes: 0, word }, self.result(prototype));
        let hidden = result.is_none().then(|| {
            let register = if self.is_narrow && !is_fast { None } else { room.general() };
            register.unwrap_or_else(|| room.stack(word, word))
        });
        let is_variadic = prototype.is_variadic;
        let pass = |it: &Argument| {
            it.leaves.iter().map(|&leaf| self.argument(&mut room, it, leaf, is_fast, is_variadic)).collect()
        };
        let pops = hidden.is_some() || prototype.params.first().is_some_and(|first| first.is_sret && !first.is_inreg);
        Ok(Plan {
            params: prototype.params.iter().map(pass).collect(),
            result: result.unwrap_or_default(),
            hidden,
            returned_address: Some(RAX as u8),
            vector_count: (is_variadic && !self.is_narrow).then_some((RAX as u8, room.vectors)),
            stack_bytes: room.stack_bytes,
            popped_bytes: if self.is_narrow && !is_fast && pops { 4 } else { 0 },
            extended_bits: match prototype.result.first().map(|leaf| leaf.width) {
                Some(1 | 8 | 16) if !self.is_darwin => 8,
                _ => 32,
            },
        })
    }
}
