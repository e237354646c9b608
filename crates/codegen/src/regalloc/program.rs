//! A function and its register file, with what every step asks about a value.

use smallvec::SmallVec;

use super::validate;
use crate::mir::{Constraint, Function, Inst, Opcode, Reg, RegClass, RegSet, RegisterFile, VReg};

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Ordinary,
    /// Made again by this instruction wherever it is needed, so it is never stored.
    Repeatable(&'a Inst),
    /// Any register holds it already, so it is never live.
    Undefined,
}

/// One number for each bank.
pub type PerBank = SmallVec<[u32; 4]>;

pub struct Program<'a> {
    pub function: &'a Function,
    pub file: &'a RegisterFile,
    /// One more than the highest unit that a class or a constraint names.
    pub unit_count: usize,
    /// The units of each bank. A bank is a group of classes that compete for the same units.
    pub banks: SmallVec<[RegSet; 4]>,
    /// Some instruction wants values in consecutive registers.
    pub has_runs: bool,
    bank_of_class: SmallVec<[usize; 8]>,
    first_units: SmallVec<[RegSet; 4]>,
    kinds: Vec<Kind<'a>>,
    def_blocks: Vec<u32>,
}

impl<'a> Program<'a> {
    pub fn new(function: &'a Function, file: &'a RegisterFile, repeat: bool) -> Result<Self, String> {
        validate::register_file(file)?;
        let first_units: SmallVec<_> = file.classes.iter().map(|class| class.order.iter().copied().collect()).collect();
        let (banks, bank_of_class) = find_banks(file, &first_units);
        let def_blocks = validate::function(function, file, &bank_of_class)?;
        let mut program = Self {
            function,
            file,
            unit_count: 0,
            banks,
            has_runs: false,
            bank_of_class,
            first_units,
            kinds: vec![Kind::Ordinary; function.vregs.len()],
            def_blocks,
        };
        let mut named = program.banks.iter().fold(RegSet::default(), |all, &bank| all | bank);
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            if inst.opcode == Opcode::Undefined {
                inst.reg_defs().for_each(|def| program.kinds[def.vreg.index()] = Kind::Undefined);
            } else if repeat && let Some(def) = inst.repeatable_def() {
                program.kinds[def.vreg.index()] = Kind::Repeatable(inst);
            }
            for operand in inst.reg_operands() {
                program.has_runs |= operand.follows;
                if let Constraint::Fixed(reg) = operand.constraint {
                    named.insert_span(reg, program.width(operand.vreg));
                }
            }
        }
        program.unit_count = named.end();
        Ok(program)
    }

    pub fn value_count(&self) -> usize {
        self.kinds.len()
    }

    pub fn class_index(&self, value: VReg) -> usize {
        self.function.vregs[value.index()].class.into()
    }

    pub fn class(&self, value: VReg) -> &'a RegClass {
        &self.file.classes[self.class_index(value)]
    }

    pub fn width(&self, value: VReg) -> u16 {
        self.class(value).width
    }

    pub fn bytes(&self, value: VReg) -> u16 {
        self.function.vregs[value.index()].bytes
    }

    pub fn bank(&self, value: VReg) -> usize {
        self.bank_of_class[self.class_index(value)]
    }

    /// Whether this register is in the value's class.
    pub fn allows(&self, value: VReg, reg: Reg) -> bool {
        self.first_units[self.class_index(value)].contains(reg)
    }

    /// Whether a run of such values may start at this register.
    pub fn allows_run(&self, value: VReg, first: Reg, length: usize) -> bool {
        let exists = usize::from(first.0) + length <= RegSet::CAPACITY;
        exists
            && self.class(value).aligns(first, length)
            && first.span(length as u16).all(|reg| self.allows(value, reg))
    }

    pub fn kind(&self, value: VReg) -> Kind<'a> {
        self.kinds[value.index()]
    }

    pub fn is_repeatable(&self, value: VReg) -> bool {
        matches!(self.kind(value), Kind::Repeatable(_))
    }

    pub fn is_undefined(&self, value: VReg) -> bool {
        matches!(self.kind(value), Kind::Undefined)
    }

    pub fn def_block(&self, value: VReg) -> usize {
        self.def_blocks[value.index()] as usize
    }

    /// How many units of each bank these values take.
    pub fn units_taken(&self, values: impl Iterator<Item = VReg>) -> PerBank {
        let mut units = PerBank::from_elem(0, self.banks.len());
        values.for_each(|value| units[self.bank(value)] += u32::from(self.width(value)));
        units
    }
}

fn find_banks(file: &RegisterFile, first_units: &[RegSet]) -> (SmallVec<[RegSet; 4]>, SmallVec<[usize; 8]>) {
    let units_of = |(class, &(mut units)): (&RegClass, &RegSet)| {
        class.order.iter().filter(|_| class.width > 1).for_each(|&reg| units.insert_span(reg, class.width));
        units
    };
    let class_units: SmallVec<[RegSet; 8]> = file.classes.iter().zip(first_units).map(units_of).collect();
    let mut banks = SmallVec::<[RegSet; 4]>::new();
    for &units in &class_units {
        let joined = banks.iter().filter(|&&bank| !(bank & units).is_empty()).fold(units, |all, &bank| all | bank);
        banks.retain(|bank| (*bank & units).is_empty());
        banks.push(joined);
    }
    let bank_of = |&units: &RegSet| banks.iter().position(|&bank| (units - bank).is_empty()).unwrap_or_default();
    let bank_of_class = class_units.iter().map(bank_of).collect();
    (banks, bank_of_class)
}
