//! A record of reads and writes, from which a caller can tell whether runs race.

use super::Byte;
use super::memory::Place;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// A number that no other object of the memory has.
    pub object: u64,
    pub offsets: Range<u64>,
    /// Absent for a read.
    pub written: Option<Vec<Byte>>,
}

/// By default it watches nothing, since objects are numbered from 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Journal {
    last_watched: u64,
    accesses: RefCell<Vec<Access>>,
    changed: RefCell<BTreeSet<u64>>,
}

impl Journal {
    pub fn up_to(last_watched: u64) -> Self {
        Self { last_watched, ..Self::default() }
    }

    pub fn watches(&self, object: u64) -> bool {
        object <= self.last_watched
    }

    pub fn has_changed(&self, object: u64) -> bool {
        self.changed.borrow().contains(&object)
    }

    pub fn record(&self, place: Place, length: u64, written: Option<&[Byte]>) {
        if self.watches(place.region) {
            self.changed.borrow_mut().extend(written.map(|_| place.region));
            let (offsets, written) = (place.offset..place.offset + length, written.map(<[Byte]>::to_vec));
            self.accesses.borrow_mut().push(Access { object: place.region, offsets, written });
        }
    }

    pub fn take(&mut self) -> Vec<Access> {
        self.accesses.take()
    }
}
