//! Code whose registers are chosen. A family keeps it in machine IR's blocks, as instructions of whatever type suits it.

use crate::mir::{Function, Inst, Opcode, Operand, Origin, RegSet, Role};
use crate::snapshot::Speller;
use whyasm_rules::Op;

/// The register units that an instruction reads and writes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touched {
    pub reads: RegSet,
    pub writes: RegSet,
    /// It may not run, and then what it writes keeps its value.
    pub is_conditional: bool,
}

/// What shared code asks of an allocated instruction.
pub trait Instruction {
    /// Its row of the family's table. Without one it prints nothing.
    fn opcode(&self) -> Option<Op>;
    fn origin(&self) -> Origin;
    fn touched(&self) -> Touched;
    /// Those that it names, as indices into `Function::symbols`.
    fn symbols(&self) -> impl Iterator<Item = u32>;
    /// Its line in the text of the code after a pass.
    fn spell(&self, speller: &Speller) -> String;
}

impl Instruction for Inst {
    fn opcode(&self) -> Option<Op> {
        if let Opcode::Target(op) = self.opcode { Some(Op(op)) } else { None }
    }

    fn origin(&self) -> Origin {
        self.origin
    }

    /// Only the units that its operands name: its family adds those that its row implies. An operand that has no role
    /// counts as both read and written.
    #[inline]
    fn touched(&self) -> Touched {
        let mut touched = Touched::default();
        for operand in &self.operands {
            match *operand {
                Operand::Reg(unit) | Operand::Aside(unit) if unit.role == Role::Use => touched.reads.insert(unit.reg),
                Operand::Reg(unit) | Operand::Aside(unit) => touched.writes.insert(unit.reg),
                Operand::Physical(reg) => {
                    touched.reads.insert(reg);
                    touched.writes.insert(reg);
                }
                _ => {}
            }
        }
        touched
    }

    fn symbols(&self) -> impl Iterator<Item = u32> {
        self.operands.iter().filter_map(|operand| if let Operand::Symbol(at, _) = *operand { Some(at) } else { None })
    }

    fn spell(&self, speller: &Speller) -> String {
        speller.inst(self)
    }
}

/// The units whose values may still be read, between blocks.
pub struct Liveness {
    /// For each block but the entry, which no edge enters.
    on_entry: Vec<RegSet>,
}

impl Liveness {
    pub fn of<I: Instruction>(function: &Function<I>) -> Self {
        Self::by(function, I::touched)
    }

    /// For a pass that knows better what an instruction touches.
    pub fn by<I>(function: &Function<I>, touched: impl Fn(&I) -> Touched) -> Self {
        let blocks = function.blocks.get(1..).unwrap_or_default();
        let (mut live, mut overwritten) = (Self { on_entry: Vec::with_capacity(blocks.len()) }, Vec::new());
        for block in blocks {
            let (mut needed, mut written) = (RegSet::default(), RegSet::default());
            for Touched { reads, writes, is_conditional } in block.insts.iter().map(&touched) {
                needed = needed | (reads - written);
                written = if is_conditional { written } else { written | writes };
            }
            live.on_entry.push(needed);
            overwritten.push(written);
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (at, &written) in overwritten.iter().enumerate().rev() {
                let before = live.on_entry[at] | (live.after(function, at + 1) - written);
                has_changed |= std::mem::replace(&mut live.on_entry[at], before) != before;
            }
        }
        live
    }

    /// At the start of a block that an edge enters.
    pub fn before(&self, block: usize) -> RegSet {
        self.on_entry[block - 1]
    }

    pub fn after<I>(&self, function: &Function<I>, block: usize) -> RegSet {
        let successors = function.blocks[block].successors.iter();
        successors.fold(RegSet::default(), |live, edge| live | self.before(edge.block as usize))
    }
}
