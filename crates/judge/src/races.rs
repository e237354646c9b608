//! Finds lanes whose outcome depends on the order in which the lanes run.

use rustc_hash::FxHashMap;
use whyasm_ir::interpreter::{Access, Byte};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Lanes {
    #[default]
    None,
    One(usize),
    Many,
}

impl Lanes {
    fn has_other_than(self, lane: usize) -> bool {
        self != Self::None && self != Self::One(lane)
    }

    fn add(&mut self, lane: usize) {
        *self = if self.has_other_than(lane) { Self::Many } else { Self::One(lane) };
    }
}

/// What has happened to one byte.
#[derive(Clone, Copy, Default)]
struct History {
    readers: Lanes,
    writers: Lanes,
    last_written: Byte,
}

/// The accesses since the last barrier, by object and offset.
#[derive(Default)]
pub struct Races(FxHashMap<(u64, u64), History>);

impl Races {
    /// Adds what a lane did, unless it races with another. Lanes that only leave the same value do not race.
    pub fn admit(&mut self, lane: usize, accesses: &[Access]) -> bool {
        // Whether the lane read each byte, and what it last wrote there.
        let mut own = FxHashMap::<_, (bool, Option<Byte>)>::default();
        for access in accesses {
            for (index, offset) in access.offsets.clone().enumerate() {
                let (is_read, written) = own.entry((access.object, offset)).or_default();
                match access.written.as_ref().and_then(|bytes| bytes.get(index)) {
                    Some(&byte) => *written = Some(byte),
                    None => *is_read = true,
                }
            }
        }
        let clash = |&(is_read, written): &(bool, Option<Byte>), theirs: &History| {
            let overwrites = written.is_some_and(|byte| byte != theirs.last_written);
            written.is_some() && theirs.readers.has_other_than(lane)
                || theirs.writers.has_other_than(lane) && (is_read || overwrites)
        };
        if own.iter().any(|(byte, mine)| self.0.get(byte).is_some_and(|theirs| clash(mine, theirs))) {
            return false;
        }
        for (byte, (is_read, written)) in own {
            let history = self.0.entry(byte).or_default();
            if is_read {
                history.readers.add(lane);
            }
            if let Some(written) = written {
                history.writers.add(lane);
                history.last_written = written;
            }
        }
        true
    }
}
