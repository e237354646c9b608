//! Which values outlive each block.

use super::{Banks, Weigher};
use crate::lists::Lists;
use crate::loops::Loops;
use crate::mir::{Function, VReg};

/// The search is given up after so many steps for each read of a value, so that the time stays linear.
const STEPS_PER_READ: usize = 200;

pub(super) struct Lifetimes {
    /// For each block, the registers that are taken at its end.
    pub at_end: Vec<Banks>,
    /// Of those values, the ones that the block itself defines or reads.
    pub outliving: Lists<VReg>,
}

impl Lifetimes {
    /// Each value is followed from its readers back to its definition.
    pub fn of(function: &Function, loops: &Loops, weigh: Weigher) -> Option<Self> {
        let (blocks, count) = (&function.blocks, function.vregs.len());
        // The reads, each as a block and whether it is on an edge out of that.
        let (mut homes, mut reads) = (vec![0; count], Vec::new());
        for (number, block) in (0u32..).zip(blocks) {
            let defined = block.insts.iter().flat_map(|inst| inst.reg_defs().map(|def| def.vreg));
            defined.chain(block.params.iter().copied()).for_each(|value| homes[value.index()] = number);
            let read = block.insts.iter().flat_map(|inst| inst.reg_uses());
            reads.extend(read.map(|operand| (operand.vreg.0, (number, false))));
            reads.extend(block.successors.iter().flat_map(|edge| &edge.args).map(|value| (value.0, (number, true))));
        }
        let (mut steps, reads) = (STEPS_PER_READ * (reads.len() + 100), Lists::group(count, &reads));
        let (mut at_end, mut last_seen) = (vec![[0; 2]; blocks.len()], vec![u32::MAX; blocks.len()]);
        let (mut outliving, mut pending) = (Vec::new(), Vec::<u32>::new());
        for (value, &home) in (0u32..).zip(&homes) {
            let (reads, (bank, width)) = (&reads[value as usize], weigh(function.vregs[value as usize]));
            let before = |block: u32| loops.preds[block as usize].iter().filter(move |_| block != home);
            for &(block, is_on_edge) in reads {
                if is_on_edge { pending.push(block) } else { pending.extend(before(block)) }
            }
            while let Some(block) = pending.pop() {
                steps = steps.checked_sub(1)?;
                if std::mem::replace(&mut last_seen[block as usize], value) != value {
                    at_end[block as usize][bank] += width;
                    pending.extend(before(block));
                }
            }
            let blocks = reads.iter().map(|read| read.0).chain([home]);
            outliving.extend(blocks.filter(|&it| last_seen[it as usize] == value).map(|it| (it, VReg(value))));
        }
        Some(Self { at_end, outliving: Lists::group(blocks.len(), &outliving) })
    }
}
