//! Machine IR: a target's instructions in order, on virtual registers in SSA form until allocation.

use smallvec::SmallVec;
use std::ops::Range;
use whyasm_rules::NodeId;

/// One register unit, numbered by the target. A tuple is named by its first unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// The units of the register of this width that starts here.
    pub fn span(self, width: u16) -> impl Iterator<Item = Reg> {
        (self.0..self.0 + width).map(Reg)
    }

    /// Whether a register of `width` here shares a unit with one of `other_width` at `other`.
    pub fn overlaps(self, width: u16, other: Reg, other_width: u16) -> bool {
        self.0 < other.0 + other_width && other.0 < self.0 + width
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(pub u32);

impl VReg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into `Function::slots`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(pub u32);

/// A set of register units, with room for a GPU's two banks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet([u64; 6]);

impl RegSet {
    pub const CAPACITY: usize = 384;
    pub const EMPTY: Self = Self([0; 6]);

    pub fn insert(&mut self, reg: Reg) {
        self.0[usize::from(reg.0 / 64)] |= 1 << (reg.0 % 64);
    }

    pub fn contains(&self, reg: Reg) -> bool {
        self.0[usize::from(reg.0 / 64)] >> (reg.0 % 64) & 1 == 1
    }

    pub fn remove(&mut self, reg: Reg) {
        self.0[usize::from(reg.0 / 64)] &= !(1 << (reg.0 % 64));
    }

    /// Adds the `width` units that start at `first`. Here and below, one unit is by far the commonest width.
    #[inline]
    pub fn insert_span(&mut self, first: Reg, width: u16) {
        if width == 1 { self.insert(first) } else { first.span(width).for_each(|unit| self.insert(unit)) }
    }

    #[inline]
    pub fn remove_span(&mut self, first: Reg, width: u16) {
        if width == 1 { self.remove(first) } else { first.span(width).for_each(|unit| self.remove(unit)) }
    }

    /// Whether it has any of the `width` units that start at `first`.
    #[inline]
    pub fn overlaps(&self, first: Reg, width: u16) -> bool {
        if width == 1 { self.contains(first) } else { first.span(width).any(|unit| self.contains(unit)) }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// One more than the number of its highest unit.
    pub fn end(&self) -> usize {
        self.0.iter().rposition(|&word| word != 0).map_or(0, |index| 64 * index + self.0[index].ilog2() as usize + 1)
    }

    /// The units in rising order.
    pub fn units(self) -> impl Iterator<Item = Reg> {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros() as u16;
            word &= word - 1;
            Some(Reg(index as u16 * 64 + bit))
        })
    }
}

impl std::ops::BitOr for RegSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl std::ops::BitAnd for RegSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl std::ops::Sub for RegSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & !other.0[index]))
    }
}

/// A family with at most 64 units may keep its sets as words, with a bit for each.
impl RegSet {
    pub const fn of_word(units: u64) -> Self {
        Self([units, 0, 0, 0, 0, 0])
    }

    pub fn word(self) -> u64 {
        self.0[0]
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        let mut set = Self::default();
        regs.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

/// The registers that one kind of value can live in. Classes may share units, as pairs do with single registers.
#[derive(Clone, Debug)]
pub struct RegClass {
    /// In the plural, for explanations: "general-purpose registers".
    pub name: &'static str,
    /// How many consecutive units a value takes.
    pub width: u16,
    /// The first unit of each allocatable register, most wanted first.
    pub order: Vec<Reg>,
    /// A run of these registers starts at a multiple of its length, rounded up to a power of two, or of this if less.
    pub run_align: u16,
}

impl RegClass {
    /// Whether a run of `length` may start at `first`.
    pub fn aligns(&self, first: Reg, length: usize) -> bool {
        first.0.is_multiple_of(self.run_align.min(length.next_power_of_two() as u16))
    }
}

#[derive(Clone, Debug, Default)]
pub struct RegisterFile {
    pub classes: Vec<RegClass>,
    /// Units that cost a save and a restore when first used.
    pub callee_saved: RegSet,
}

#[derive(Clone, Copy, Debug)]
pub struct VRegInfo {
    /// An index into `RegisterFile::classes`.
    pub class: u8,
    /// How much of the register a copy or a spill must keep.
    pub bytes: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// Written after every use is read, so it may share a register with one that dies.
    Def,
    /// Written before the uses are read, so it shares a register with none.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Any,
    Fixed(Reg),
    /// A definition that overwrites the use at this operand index.
    Tied(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegOperand {
    pub vreg: VReg,
    pub role: Role,
    pub constraint: Constraint,
    /// It continues a run: its register is the one after that of the operand before it. Each is one unit wide.
    pub follows: bool,
    /// A use that the instruction can also read from a spill slot gives the bytes it would read; otherwise 0.
    pub slot_bytes: u16,
    /// Set by the allocator.
    pub reg: Reg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(RegOperand),
    /// A register outside allocation, such as the stack pointer.
    Physical(Reg),
    /// A register that this run of the allocator leaves alone, such as one of another bank.
    Aside(RegOperand),
    Imm(i64),
    /// The start of a stack slot. In place of a register, it is the value that was spilled there.
    Slot(SlotId),
    /// A symbol (an index into `Function::symbols`) plus an offset.
    Symbol(u32, i64),
    /// An optional part that is left out, such as an address's index.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// A row of the target's instruction table.
    Target(u16),
    /// Defines the argument registers, first in the entry block. It prints nothing.
    Arguments,
    /// Defines a register that holds nothing in particular. It prints nothing.
    Undefined,
    /// Made by the allocator: `[to, from]`, each an `Operand::Physical` or, for one of them, an `Operand::Slot`.
    Move(VReg),
    /// Made by the allocator where no register is free: exchanges two `Operand::Physical` of this value's class.
    Swap(VReg),
}

/// What an instruction comes from, for explanations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A node of the value graph.
    Node(u32),
    /// An index into the allocator's list of events.
    Allocator(u32),
    /// A decision taken after allocation.
    Decision(u32),
    /// A directive, or an instruction whose decision was not recorded.
    Unexplained,
}

impl Origin {
    pub fn node(self) -> Option<NodeId> {
        if let Origin::Node(node) = self { Some(NodeId(node)) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub operands: SmallVec<[Operand; 4]>,
    /// The target's own details, such as operand size and condition code.
    pub detail: [u16; 4],
    /// Two uses, by operand index, that may change places. Their constraints and `slot_bytes` stay where they are.
    pub commutes: Option<(u8, u8)>,
    /// Units that it destroys after its uses are read: an index into `Function::clobbers`.
    pub clobbers: Option<u8>,
    /// It defines one register from no others and has no effect, so it can be repeated anywhere instead of spilled.
    pub repeatable: bool,
    pub origin: Origin,
}

impl Inst {
    /// The operand at this index, if it is an allocated register.
    pub fn reg_operand(&self, index: usize) -> Option<&RegOperand> {
        match self.operands.get(index)? {
            Operand::Reg(operand) => Some(operand),
            _ => None,
        }
    }

    pub fn reg_operands(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.operands
            .iter()
            .filter_map(|operand| if let Operand::Reg(operand) = operand { Some(operand) } else { None })
    }

    pub fn reg_uses(&self) -> impl Iterator<Item = &RegOperand> {
        self.reg_operands().filter(|operand| operand.role == Role::Use)
    }

    pub fn reg_defs(&self) -> impl Iterator<Item = &RegOperand> {
        self.reg_operands().filter(|operand| operand.role != Role::Use)
    }

    /// The indices of each run of two or more operands that must be in consecutive registers.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let follows = |index: usize| self.reg_operand(index).is_some_and(|operand| operand.follows);
        let starts = (1..self.operands.len()).filter(move |&index| follows(index) && !follows(index - 1));
        starts.map(move |second| second - 1..(second..).find(|&index| !follows(index)).unwrap_or(second))
    }

    /// The definition that overwrites the use at this index.
    pub fn def_tied_to(&self, index: usize) -> Option<&RegOperand> {
        self.reg_defs().find(|def| matches!(def.constraint, Constraint::Tied(tied) if usize::from(tied) == index))
    }

    /// What it defines, if it is repeatable and neither needs nor destroys any particular register.
    pub fn repeatable_def(&self) -> Option<&RegOperand> {
        let mut operands = self.reg_operands();
        let def = operands.next().filter(|def| def.role != Role::Use && def.constraint == Constraint::Any)?;
        (self.repeatable && self.clobbers.is_none() && operands.next().is_none()).then_some(def)
    }

    pub fn rename(&mut self, name: impl Fn(VReg) -> VReg) {
        for operand in &mut self.operands {
            if let Operand::Reg(operand) = operand {
                operand.vreg = name(operand.vreg);
            }
        }
    }

    /// Exchanges the values of the two uses that `commutes` names.
    pub fn commute_uses(&mut self) {
        let Some((left, right)) = self.commutes else { return };
        if let Ok([Operand::Reg(left), Operand::Reg(right)]) =
            self.operands.get_disjoint_mut([left.into(), usize::from(right)])
        {
            std::mem::swap(&mut left.vreg, &mut right.vreg);
            std::mem::swap(&mut left.reg, &mut right.reg);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub block: u32,
    /// One value for each of the block's parameters.
    pub args: Vec<VReg>,
}

/// The last instruction of a block with several successors, or with none, is its terminator and defines nothing. A block
/// with one successor has no terminator until layout. Until allocation is over, no edge is critical: a block with
/// several successors is the only predecessor of each, and passes them no arguments.
#[derive(Clone, Debug)]
pub struct Block<I = Inst> {
    /// The block of the graph that it stands for, if any. It is kept only to explain.
    pub source: Option<u32>,
    pub params: Vec<VReg>,
    pub insts: Vec<I>,
    pub successors: SmallVec<[Edge; 2]>,
}

impl<I> Default for Block<I> {
    fn default() -> Self {
        Self { source: None, params: Vec::new(), insts: Vec::new(), successors: SmallVec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    Local,
    Spill,
    /// A local that must lie between all others and the return address.
    Guard,
    /// The caller's argument area, at this offset.
    Incoming(u32),
    /// The argument area of this function's calls, at this offset.
    Outgoing(u32),
    /// The start of the memory that the function has taken from the stack while running.
    Dynamic,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub kind: SlotKind,
    pub bytes: u64,
    pub align: u64,
}

/// A block in its place.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub block: u32,
    /// Something jumps here.
    pub has_label: bool,
    /// A jump from further on comes back here.
    pub starts_loop: bool,
    /// The place that its terminator branches to, and whether it does so on the opposite condition.
    pub branch: Option<(usize, bool)>,
    /// The place that a jump at its end goes to.
    pub jump: Option<(usize, Origin)>,
}

/// After allocation, a family may put [instructions](crate::allocated::Instruction) of its own in the blocks.
#[derive(Clone, Debug)]
pub struct Function<I = Inst> {
    /// In reverse postorder, all reachable. The first is the entry, which no edge enters.
    pub blocks: Vec<Block<I>>,
    pub vregs: Vec<VRegInfo>,
    /// The node that each virtual register holds.
    pub holders: Vec<NodeId>,
    pub slots: Vec<Slot>,
    pub clobbers: Vec<RegSet>,
    /// A call in it may return again later, as `setjmp` does, so a spill slot must never hold a second value.
    pub is_reentered: bool,
    /// Something that leaves no instruction, such as `volatile` on a load, fixes the order of its accesses to memory.
    pub fixes_accesses: bool,
    /// The blocks in the order of the code. It is empty until they are laid out.
    pub layout: Vec<Placed>,
    /// Its values have their registers.
    pub is_allocated: bool,
    /// Names as the assembly spells them.
    pub symbols: Vec<String>,
}

impl<I> Default for Function<I> {
    fn default() -> Self {
        let (blocks, vregs, holders, slots, clobbers, layout, symbols) = Default::default();
        let (is_reentered, fixes_accesses, is_allocated) = Default::default();
        Self { blocks, vregs, holders, slots, clobbers, is_reentered, fixes_accesses, layout, is_allocated, symbols }
    }
}

impl Block {
    /// In its instructions, and in what its edges pass.
    pub fn rename(&mut self, name: impl Fn(VReg) -> VReg) {
        self.insts.iter_mut().for_each(|inst| inst.rename(&name));
        self.successors.iter_mut().flat_map(|edge| &mut edge.args).for_each(|value| *value = name(*value));
    }
}

impl Function {
    /// A new value of the same kind and name.
    pub fn twin(&mut self, value: VReg) -> VReg {
        self.vregs.push(self.vregs[value.index()]);
        self.holders.push(self.holders[value.index()]);
        VReg(self.vregs.len() as u32 - 1)
    }

    /// The units that this instruction destroys.
    pub fn clobbered_by(&self, inst: &Inst) -> RegSet {
        inst.clobbers.map_or_else(RegSet::default, |index| self.clobbers[usize::from(index)])
    }
}
