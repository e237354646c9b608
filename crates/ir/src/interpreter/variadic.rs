//! Variable arguments. A front end may read a `va_list` with plain loads, so it has the target's own layout here.

use super::memory::Place;
use super::operations::Operand;
use super::outcome::require;
use super::{Memory, Program, Run, Scalar, Stop, Undefined};
use crate::{Param, Type, TypeId};

/// What a `va_list` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    /// x86-64's: how far the general and the vector registers are used up, the stack's next argument, and their area.
    TwoBanks,
    /// i686's: a pointer into the stack, which holds every argument.
    AllOnStack,
    /// Hexagon's: likewise, but named arguments take registers.
    UnnamedOnStack,
    /// Hexagon's under musl: the next saved register, the end of those, and the stack's next argument.
    OneBank,
}

/// The bytes of x86-64's six general registers, and of those and its eight vector registers.
const GENERAL_END: u64 = 48;
const VECTOR_END: u64 = 176;
/// Those of Hexagon's six.
const WORDS_END: u64 = 24;

/// How an argument is passed.
#[derive(Clone, Copy)]
struct Slot {
    bytes: u64,
    align: u64,
    /// Which of two banks it may take a register of.
    bank: Option<usize>,
}

/// The offsets of the arguments on the stack go on after those of the saved registers.
#[derive(Clone, Copy)]
struct Cursor {
    banks: [u64; 2],
    stack: u64,
}

impl ListKind {
    fn word(self) -> u64 {
        if self == Self::TwoBanks { 8 } else { 4 }
    }

    fn bytes(self) -> u64 {
        match self {
            Self::TwoBanks => 24,
            Self::OneBank => 12,
            _ => 4,
        }
    }

    fn stack_align(self) -> u64 {
        if matches!(self, Self::TwoBanks | Self::AllOnStack) { 16 } else { 8 }
    }

    fn bank_ends(self) -> [u64; 2] {
        match self {
            Self::TwoBanks => [GENERAL_END, VECTOR_END],
            Self::AllOnStack => [0; 2],
            _ => [WORDS_END; 2],
        }
    }

    /// Absent for a type that would be split or widened.
    fn slot(self, program: &Program, ty: TypeId) -> Option<Slot> {
        let (types, is_x86) = (&program.module.types, matches!(self, Self::TwoBanks | Self::AllOnStack));
        let (width, is_float) = (u64::from(program.width(ty)), matches!(types[ty], Type::Float(_)));
        let bytes = match types.lanes(ty) {
            Some(lanes) => Some(width * u64::from(lanes) / 8).filter(|&bytes| is_x86 && bytes == 16 && width >= 8)?,
            None if is_float && width < 32 => return None,
            None => (1..=64).contains(&width).then(|| width.div_ceil(8).next_power_of_two().max(self.word()))?,
        };
        let align = if self == Self::AllOnStack && bytes == 8 { 4 } else { bytes };
        Some(Slot { bytes, align, bank: Some(usize::from(is_x86 && (is_float || bytes == 16))) })
    }

    fn slot_of(self, program: &Program, param: &Param) -> Option<Slot> {
        let (layout, types) = (program.layout, &program.module.types);
        let Some(ty) = param.byval else {
            let slot = self.slot(program, param.ty)?;
            return Some(Slot {
                bank: slot.bank.filter(|_| !param.is_unnamed || self != Self::UnnamedOnStack),
                ..slot
            });
        };
        let (least, align) =
            (if self == Self::AllOnStack { 4 } else { 8 }, param.align.unwrap_or(layout.align_of(types, ty)));
        let bytes = layout.alloc_size(types, ty).max(least).checked_next_multiple_of(self.word())?;
        (align <= self.stack_align()).then_some(Slot { bytes, align: align.max(self.word()), bank: None })
    }

    /// Gives the place of the next argument in registers, if it fits.
    fn in_bank(self, next: &mut u64, slot: Slot) -> Option<u64> {
        let (bank, end) = (slot.bank?, self.bank_ends()[slot.bank?]);
        let bytes = if bank == 1 { 16 } else { slot.bytes };
        let start = next.next_multiple_of(bytes);
        *next = (start + bytes).min(end).max(*next);
        (start + bytes <= end).then_some(start)
    }

    fn place(self, cursor: &mut Cursor, slot: Slot) -> u64 {
        slot.bank.and_then(|bank| self.in_bank(&mut cursor.banks[bank], slot)).unwrap_or_else(|| {
            let start = cursor.stack.next_multiple_of(slot.align);
            cursor.stack = start.saturating_add(slot.bytes).min(u32::MAX.into());
            start
        })
    }
}

/// A `va_list` in memory.
struct List<'a> {
    program: &'a Program<'a>,
    kind: ListKind,
    address: Scalar,
}

impl List<'_> {
    fn field(&self, memory: &Memory, offset: i64, bytes: u64) -> Result<Place, Stop> {
        memory.locate(0, &self.program.displaced(memory, 0, &self.address, offset), bytes, 1)
    }

    fn get(&self, memory: &Memory, offset: i64, bytes: u64) -> Result<Scalar, Stop> {
        memory.read_lane(self.field(memory, offset, bytes)?, 8 * bytes as u32)
    }

    fn set(&self, memory: &mut Memory, offset: i64, lane: &Scalar) -> Result<(), Stop> {
        memory.write_lane(self.field(memory, offset, u64::from(lane.width) / 8)?, lane)
    }

    /// The pointer in a field, rounded up as the argument needs, and the one after the argument.
    fn span(&self, memory: &Memory, offset: i64, slot: Slot) -> Result<[Scalar; 2], Stop> {
        let pointer = self.get(memory, offset, self.kind.word())?;
        let low = pointer.resized(slot.align.ilog2(), false).decisive()?;
        let padding = low.next_multiple_of(slot.align) - low;
        Ok([padding, padding + slot.bytes].map(|bytes| self.program.displaced(memory, 0, &pointer, bytes as i64)))
    }

    fn on_stack(&self, memory: &mut Memory, offset: i64, slot: Slot) -> Result<Scalar, Stop> {
        let [start, end] = self.span(memory, offset, slot)?;
        self.set(memory, offset, &end).map(|()| start)
    }

    /// Steps over an argument, and gives its address.
    fn next(&self, memory: &mut Memory, slot: Slot) -> Result<Scalar, Stop> {
        match self.kind {
            ListKind::TwoBanks => {
                let field = 4 * slot.bank.unwrap_or(0) as i64;
                let mut used = self.get(memory, field, 4)?.decisive()?;
                require(used.is_multiple_of(if field == 0 { 8 } else { 16 }), Undefined::Misaligned)?;
                let Some(start) = self.kind.in_bank(&mut used, slot) else { return self.on_stack(memory, 8, slot) };
                self.set(memory, field, &Scalar::new(32, used))?;
                Ok(self.program.displaced(memory, 0, &self.get(memory, 16, 8)?, start as i64))
            }
            ListKind::OneBank => {
                let ([start, end], limit) = (self.span(memory, 0, slot)?, self.get(memory, 4, 4)?);
                if end.bits <= limit.bits {
                    return self.set(memory, 0, &end).map(|()| start);
                }
                let start = self.on_stack(memory, 8, slot)?;
                self.set(memory, 0, &self.get(memory, 8, 4)?).map(|()| start)
            }
            _ => self.on_stack(memory, 0, slot),
        }
    }
}

impl<'a> Run<'a> {
    fn list(&self, address: &Operand) -> Result<List<'a>, Stop> {
        let kind = self
            .program
            .list_kind
            .filter(|_| matches!(self.program.module.types[address.ty], Type::Ptr { address_space: 0 }));
        let kind = kind.ok_or_else(|| Stop::unknown("va_list"))?;
        Ok(List { program: self.program, kind, address: address.lanes[0].clone() })
    }

    /// Absent unless the name and the operands are those of `va_start`, `va_copy` or `va_end`.
    pub(super) fn manage_list(
        &mut self,
        memory: &mut Memory,
        name: &str,
        operands: &[Operand],
    ) -> Option<Result<(), Stop>> {
        Some(match (name.strip_prefix("llvm.va_")?.split('.').next()?, operands) {
            ("start", [list]) => self.list(list).and_then(|list| self.start_list(memory, &list)),
            ("copy", [to, from]) => self.list(to).and_then(|to| {
                let (from, bytes) = (self.list(from)?, to.kind.bytes());
                memory.write(to.field(memory, 0, bytes)?, memory.read(from.field(memory, 0, bytes)?, bytes)?)
            }),
            ("end", [_]) => Ok(()),
            _ => return None,
        })
    }

    fn start_list(&mut self, memory: &mut Memory, list: &List) -> Result<(), Stop> {
        let (program, kind, params) = (self.program, list.kind, self.frame.params);
        let (types, result) = (&program.module.types, self.frame.function.signature.result.ty);
        // A larger result may take a hidden argument.
        let fits = |ty: &TypeId| program.lane_count(*ty) == 0 || kind.slot(program, *ty).is_some();
        let is_plain = match &types[result] {
            Type::Struct { fields, .. } if kind == ListKind::TwoBanks => fields.len() <= 2 && fields.iter().all(fits),
            _ => fits(&result),
        };
        let slots: Option<Vec<_>> = params.iter().map(|param| kind.slot_of(program, param)).collect();
        let slots = slots.filter(|_| is_plain).ok_or_else(|| Stop::unknown("va_start beside values of such types"))?;
        let [general_end, saved_bytes] = kind.bank_ends();
        let mut cursor = Cursor { banks: [0, general_end], stack: saved_bytes };
        let named = params.iter().filter(|param| !param.is_unnamed).count();
        slots[..named].iter().for_each(|&slot| _ = kind.place(&mut cursor, slot));
        let first = cursor;
        let places: Vec<_> = slots[named..].iter().map(|&slot| kind.place(&mut cursor, slot)).collect();
        let stack = self.frame.allocate(memory, cursor.stack, kind.stack_align())?;
        // Only there do the saved registers lie apart, which a function that is handed the list can tell.
        let saved = if kind == ListKind::TwoBanks { self.frame.allocate(memory, saved_bytes, 8)? } else { stack };
        let area = |offset: u64| if offset < saved_bytes { saved } else { stack };
        for ((param, value), offset) in params.iter().zip(&self.frame.arguments).skip(named).zip(places) {
            let chunk = match param.byval.map(|ty| program.layout.alloc_size(types, ty)) {
                Some(size) => memory.read(memory.locate(0, &value[0], size, 1)?, size)?,
                None => program.encode(param.ty, value)?,
            };
            memory.write(Place { region: area(offset).region, offset }, chunk)?;
        }
        let at =
            |offset: u64| program.displaced(memory, 0, &area(offset).pointer(8 * kind.word() as u32), offset as i64);
        let fields = match kind {
            ListKind::TwoBanks => {
                vec![Scalar::new(32, first.banks[0]), Scalar::new(32, first.banks[1]), at(first.stack), at(0)]
            }
            ListKind::OneBank => vec![at(first.banks[0]), at(WORDS_END), at(first.stack)],
            _ => vec![at(first.stack)],
        };
        let mut offset = 0;
        for field in fields {
            list.set(memory, offset, &field)?;
            offset += i64::from(field.width / 8);
        }
        Ok(())
    }

    pub(super) fn next_argument(&self, memory: &mut Memory, list: &Operand, ty: TypeId) -> Result<Vec<Scalar>, Stop> {
        let (program, list) = (self.program, self.list(list)?);
        // Compilers differ in how far they step over what is less than a word, which C never passes.
        let is_whole = program.layout.store_size(&program.module.types, ty) >= 4 || list.kind == ListKind::TwoBanks;
        let slot = list.kind.slot(program, ty).filter(|_| is_whole);
        let address = list.next(memory, slot.ok_or_else(|| Stop::unknown("va_arg of such a type"))?)?;
        program.load(memory, 0, &address, ty, 1)
    }
}
