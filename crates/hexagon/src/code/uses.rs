//! Where each value of machine IR is made, and where it is read.

use whyasm_codegen::mir::{Function, Inst, VReg};

/// An index past every instruction: that of an edge.
const END: usize = u32::MAX as usize;

#[derive(Clone, Copy, Default)]
struct Value {
    block: u32,
    /// Absent for a parameter.
    made: Option<u32>,
    /// The last instruction of its block that reads it.
    last: Option<u32>,
    is_shared: bool,
    count: u32,
}

pub struct Uses(Vec<Value>);

impl Uses {
    pub fn of(function: &Function) -> Self {
        let mut uses = Self(vec![Value::default(); function.vregs.len()]);
        for (number, block) in function.blocks.iter().enumerate() {
            block.params.iter().for_each(|param| uses.0[param.index()].block = number as u32);
            let passed = block.successors.iter().flat_map(|edge| &edge.args).map(|&value| (END, value));
            let read = |(at, inst): (usize, &Inst)| {
                inst.reg_uses().map(|it| (at, it.vreg)).collect::<smallvec::SmallVec<[_; 4]>>()
            };
            for (at, inst) in block.insts.iter().enumerate() {
                inst.reg_defs().for_each(|def| uses.make(def.vreg, number, at));
            }
            for (at, value) in block.insts.iter().enumerate().flat_map(read).chain(passed) {
                uses.extend(value, number, at);
                uses.0[value.index()].count += 1;
            }
        }
        uses
    }

    pub fn make(&mut self, value: VReg, block: usize, at: usize) {
        (self.0[value.index()].block, self.0[value.index()].made) = (block as u32, Some(at as u32));
    }

    /// Notes that it is needed as far as this instruction.
    pub fn extend(&mut self, value: VReg, block: usize, at: usize) {
        let own = &mut self.0[value.index()];
        match own.block as usize == block && at != END {
            true => own.last = own.last.max(Some(at as u32)),
            false => own.is_shared = true,
        }
    }

    /// Notes that it has one reader fewer.
    pub fn forget(&mut self, value: VReg) {
        self.0[value.index()].count -= 1;
    }

    pub fn count(&self, value: VReg) -> u32 {
        self.0[value.index()].count
    }

    fn own(&self, value: VReg, block: usize) -> Option<&Value> {
        self.0.get(value.index()).filter(|own| own.block as usize == block)
    }

    /// The index of the instruction that makes it, if that is in this block.
    pub fn made_in(&self, value: VReg, block: usize) -> Option<usize> {
        Some(self.own(value, block)?.made? as usize)
    }

    /// Likewise of the last that reads it.
    pub fn last_in(&self, value: VReg, block: usize) -> Option<usize> {
        Some(self.own(value, block)?.last? as usize)
    }

    /// Whether it belongs to this block, and nothing needs it after this instruction.
    pub fn ends_at(&self, value: VReg, block: usize, at: usize) -> bool {
        self.last_in(value, block) == Some(at) && !self.0[value.index()].is_shared
    }
}
