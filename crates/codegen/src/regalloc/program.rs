//! A function as every step sees it: its values, instructions and register operands, each in one dense table.

use std::ops::Range;

use super::flow::{Point, STEP};
use super::registers::{PerBank, Registers};
use crate::mir::{Function, Inst, Origin, Reg, RegClass, RegOperand, RegSet, RegisterFile, VReg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
    /// Made again by its instruction wherever it is needed, so it is never stored.
    Repeatable,
    /// Any register holds it already, so it is never live.
    Undefined,
}

pub struct Value {
    pub class: u8,
    pub bank: u8,
    pub width: u16,
    pub kind: Kind,
    pub def_block: u32,
    pub def_position: u32,
}

/// An instruction, or one end of a block. Here `commutes` and `Constraint::Tied` count among its register uses.
pub struct Step {
    /// Where its uses start among the operands, where its definitions do, and where they end.
    pub bounds: [u32; 3],
    pub origin: Origin,
    pub commutes: Option<(u8, u8)>,
    pub clobbers: Option<u8>,
    pub is_undefined: bool,
    /// It does nothing but fill one register, which may be any.
    pub is_repeatable: bool,
    pub has_fixed: bool,
    pub has_ties: bool,
    /// It wants values in consecutive registers.
    pub has_runs: bool,
}

impl Step {
    pub fn empty(origin: Origin) -> Self {
        let (commutes, clobbers) = (None, None);
        let (is_undefined, is_repeatable, has_fixed, has_ties, has_runs) = Default::default();
        Self { bounds: [0; 3], origin, commutes, clobbers, is_undefined, is_repeatable, has_fixed, has_ties, has_runs }
    }

    pub fn uses(&self) -> Range<usize> {
        self.bounds[0] as usize..self.bounds[1] as usize
    }

    pub fn defs(&self) -> Range<usize> {
        self.bounds[1] as usize..self.bounds[2] as usize
    }

    pub fn operands(&self) -> Range<usize> {
        self.bounds[0] as usize..self.bounds[2] as usize
    }
}

pub struct Program<'a> {
    pub function: &'a Function,
    pub file: &'a RegisterFile,
    pub registers: &'a Registers,
    /// One more than the highest unit that a class or a constraint names.
    pub unit_count: usize,
    /// Some instruction wants values in consecutive registers.
    pub has_runs: bool,
    pub values: &'a [Value],
    /// One for each `STEP` points.
    pub steps: &'a [Step],
    pub operands: &'a [RegOperand],
    /// Each use outside the block of the definition, as a value and a block.
    pub distant_uses: &'a [(u32, u32)],
}

impl<'a> Program<'a> {
    pub fn step_at(&self, point: Point) -> &'a Step {
        &self.steps[(point / STEP) as usize]
    }

    pub fn uses(&self, step: &Step) -> &'a [RegOperand] {
        &self.operands[step.uses()]
    }

    pub fn defs(&self, step: &Step) -> &'a [RegOperand] {
        &self.operands[step.defs()]
    }

    /// The units that it destroys.
    pub fn clobbers(&self, step: &Step) -> &'a RegSet {
        step.clobbers.map_or(&RegSet::EMPTY, |index| &self.function.clobbers[usize::from(index)])
    }

    /// The values that a definition tied to this use may overwrite: its own, and the one it commutes with.
    pub fn tied_sources(&self, step: &Step, index: u8) -> (VReg, Option<VReg>) {
        let partner = match step.commutes {
            Some((left, right)) if left == index => Some(right),
            Some((left, right)) if right == index => Some(left),
            _ => None,
        };
        let value = |index: u8| self.uses(step)[usize::from(index)].vreg;
        (value(index), partner.map(value))
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn class_index(&self, value: VReg) -> usize {
        self.values[value.index()].class.into()
    }

    pub fn class(&self, value: VReg) -> &'a RegClass {
        &self.file.classes[self.class_index(value)]
    }

    pub fn width(&self, value: VReg) -> u16 {
        self.values[value.index()].width
    }

    pub fn bytes(&self, value: VReg) -> u16 {
        self.function.vregs[value.index()].bytes
    }

    pub fn bank(&self, value: VReg) -> usize {
        self.values[value.index()].bank.into()
    }

    /// Whether this register is in the value's class.
    pub fn allows(&self, value: VReg, reg: Reg) -> bool {
        self.registers.first_units[self.class_index(value)].contains(reg)
    }

    /// Whether a run of such values may start at this register.
    pub fn allows_run(&self, value: VReg, first: Reg, length: usize) -> bool {
        let exists = usize::from(first.0) + length <= RegSet::CAPACITY;
        exists
            && self.class(value).aligns(first, length)
            && first.span(length as u16).all(|reg| self.allows(value, reg))
    }

    pub fn kind(&self, value: VReg) -> Kind {
        self.values[value.index()].kind
    }

    pub fn is_repeatable(&self, value: VReg) -> bool {
        self.kind(value) == Kind::Repeatable
    }

    pub fn is_undefined(&self, value: VReg) -> bool {
        self.kind(value) == Kind::Undefined
    }

    pub fn def_block(&self, value: VReg) -> usize {
        self.values[value.index()].def_block as usize
    }

    /// The instruction that makes a value other than a parameter.
    pub fn definition(&self, value: VReg) -> &'a Inst {
        &self.function.blocks[self.def_block(value)].insts[self.values[value.index()].def_position as usize]
    }

    /// How many units of each bank these values take.
    pub fn units_taken(&self, values: impl Iterator<Item = VReg>) -> PerBank {
        let mut units = PerBank::default();
        values.for_each(|value| units[self.bank(value)] += u32::from(self.width(value)));
        units
    }
}

/// Each run of two or more of these uses or definitions that must be in consecutive registers.
pub fn runs_in(operands: &[RegOperand]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let lengths = operands.chunk_by(|_, next| next.follows).map(<[_]>::len);
    let groups = lengths.map(move |length| {
        end += length;
        end - length..end
    });
    groups.filter(|group| group.len() > 1)
}
