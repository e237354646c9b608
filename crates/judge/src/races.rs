//! Finds lanes whose outcome depends on the order in which the lanes run.

use rustc_hash::FxHashMap;
use whyasm_ir::interpreter::{Access, Byte};

/// What has happened to one byte. The masks have a bit for each lane.
#[derive(Clone, Copy, Default)]
struct History {
    readers: u64,
    writers: u64,
    last_written: Byte,
}

/// The accesses since the last barrier, by object and offset.
#[derive(Default)]
pub struct Races(FxHashMap<(u64, u64), History>);

impl Races {
    /// Adds what a lane did, unless it races with another. Lanes that only leave the same value do not race.
    pub fn admit(&mut self, lane: usize, accesses: &[Access]) -> bool {
        let (me, mut own) = (1 << lane, FxHashMap::<_, History>::default());
        for access in accesses {
            for (index, offset) in access.offsets.clone().enumerate() {
                let history = own.entry((access.object, offset)).or_default();
                match access.written.as_ref().and_then(|bytes| bytes.get(index)) {
                    Some(&byte) => (history.writers, history.last_written) = (me, byte),
                    None => history.readers = me,
                }
            }
        }
        let clash = |mine: &History, theirs: &History| {
            let (reads, writes) = (mine.readers != 0, mine.writers != 0);
            let overwrites = writes && mine.last_written != theirs.last_written;
            writes && theirs.readers & !me != 0 || theirs.writers & !me != 0 && (reads || overwrites)
        };
        if own.iter().any(|(byte, mine)| self.0.get(byte).is_some_and(|theirs| clash(mine, theirs))) {
            return false;
        }
        for (byte, mine) in own {
            let history = self.0.entry(byte).or_default();
            history.readers |= mine.readers;
            history.writers |= mine.writers;
            if mine.writers != 0 {
                history.last_written = mine.last_written;
            }
        }
        true
    }
}
