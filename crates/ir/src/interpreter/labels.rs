//! The addresses of blocks. Only the machine code knows their bits, so a lane just remembers which block it names.

use super::scalar::Note;
use super::{Memory, Obstacle, Run, Scalar, Status, Stop, Undefined};
use crate::{BinaryOp, BlockId, Value};

/// No function's blocks are further apart than this many bits can say.
const LEAST_DISTANCE_BITS: u32 = 16;

/// The address of the block of this number, or else how far that lies from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    pub block: u32,
    pub from: Option<u32>,
}

impl Label {
    pub fn lane(self, width: u32) -> Scalar {
        Scalar { note: Some(Note::Label(self)), ..Scalar::any(width) }
    }
}

/// A distance between two labels, or a label plus one, as in a table of offsets.
pub fn arithmetic(op: BinaryOp, a: &Scalar, b: &Scalar) -> Option<Scalar> {
    // The distance of a block from itself is written as 0.
    if a.label().is_some() && b.greatest() == 0u8.into() {
        return Some(a.clone());
    }
    let (first, second) = (a.label()?, b.label()?);
    let label = match (op, first.from, second.from) {
        (BinaryOp::Sub, None, None) => Label { from: Some(second.block), ..first },
        (BinaryOp::Add, None, Some(from)) if from == first.block => Label { from: None, ..second },
        (BinaryOp::Add, Some(from), None) if from == second.block => Label { from: None, ..first },
        _ => return None,
    };
    Some(label.lane(a.width))
}

/// For a cast that keeps a signed number that fits.
pub fn resized(lane: &Scalar, width: u32) -> Option<Scalar> {
    let survives =
        |label: &Label| if label.from.is_some() { width >= LEAST_DISTANCE_BITS } else { width == lane.width };
    lane.label().filter(survives).map(|label| label.lane(width))
}

impl Run<'_> {
    pub(super) fn jump_to_label(
        &mut self,
        memory: &Memory,
        address: Value,
        targets: &[(u32, BlockId)],
    ) -> Result<Status, Stop> {
        let address = self.operand(memory, address)?.lanes.swap_remove(0);
        let Some(Label { block, from: None }) = address.label() else {
            let is_open = address.exact().is_none() && !address.poison;
            return Err(if is_open { Obstacle::OpenChoice.into() } else { Undefined::NotALabel.into() });
        };
        let &(_, target) = targets.iter().find(|(number, _)| *number == block).ok_or(Undefined::NotALabel)?;
        self.jump(memory, target)
    }
}
