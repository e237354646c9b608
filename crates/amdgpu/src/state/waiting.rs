//! Where lanes wait.
//!
//! Lanes that branch to a later block than others do leave `exec`, and wait at that block. The wave never passes a
//! block at which lanes may be waiting: lanes that want to go further wait too, and the wave turns to the earliest.

use super::flow::Successors;
use smallvec::SmallVec;
use whyasm_ir::{Diagnostic, DiagnosticKind};

/// How deep loops may nest, and at how many blocks lanes may wait at once. Each block's work grows with both.
pub const MAX_NESTING: usize = 512;
/// Places, in rising order.
pub type Places = SmallVec<[usize; 4]>;

#[derive(Debug, Default)]
pub struct Waiting {
    /// For each place, the later ones at which lanes may be waiting while it runs.
    pub during: Vec<Places>,
    /// Lanes may wait at this place, so it starts by gathering them.
    pub gathers: Vec<bool>,
    /// Lanes wait at too many places at once, so the rest of this is not worked out.
    pub is_crowded: bool,
}

/// Says whether the place is new.
pub fn insert(places: &mut Places, place: usize) -> bool {
    places.binary_search(&place).map_err(|at| places.insert(at, place)).is_err()
}

/// Whether the running lanes can go straight to a place.
pub fn is_direct(waiting: &[usize], to: usize) -> bool {
    waiting.first().is_none_or(|&earliest| to < earliest)
}

impl Waiting {
    /// `is_masked` says which places end in a branch that lanes take on their own.
    pub fn new(successors: &Successors, is_masked: &[bool]) -> Self {
        let count = successors.len();
        let mut found = Self { during: vec![Places::new(); count], gathers: vec![false; count], is_crowded: false };
        // Lanes that have left a loop wait during its next round, so a loop is followed until it adds none.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for place in 0..count {
                if found.during[place].len() > MAX_NESTING {
                    return Self { is_crowded: true, ..found };
                }
                has_changed |= found.leave(place, &successors[place], is_masked[place]);
            }
        }
        found
    }

    /// Says whether an earlier place has changed.
    fn leave(&mut self, place: usize, successors: &[usize], is_masked: bool) -> bool {
        let mut waiting = self.during[place].clone();
        if self.gathers[place] {
            self.turn_to_earliest(&waiting);
        }
        match *successors {
            [header] if header <= place => return self.arrive(header, &waiting),
            [one, other] if is_masked => {
                self.wait(&mut waiting, one.max(other));
                self.turn_to_earliest(&waiting);
                self.send(waiting, one.min(other));
            }
            _ => successors.iter().for_each(|&to| self.send(waiting.clone(), to)),
        }
        false
    }

    fn wait(&mut self, waiting: &mut Places, at: usize) {
        insert(waiting, at);
        self.gathers[at] = true;
    }

    fn send(&mut self, mut waiting: Places, to: usize) {
        if is_direct(&waiting, to) {
            self.arrive(to, &waiting);
        } else {
            self.wait(&mut waiting, to);
            self.turn_to_earliest(&waiting);
        }
    }

    fn turn_to_earliest(&mut self, waiting: &[usize]) {
        if let [earliest, ref later @ ..] = *waiting {
            self.arrive(earliest, later);
        }
    }

    fn arrive(&mut self, at: usize, waiting: &[usize]) -> bool {
        waiting.iter().filter(|&&place| insert(&mut self.during[at], place)).count() > 0
    }

    /// Whether lanes leave the loop at this header in different rounds.
    pub fn is_left_unevenly(&self, header: usize) -> bool {
        self.during[header] != self.during[header - 1]
    }
}

pub fn too_deep() -> Diagnostic {
    let message = format!("loops may nest at most {MAX_NESTING} deep, and lanes may wait at no more blocks at once");
    Diagnostic::new(DiagnosticKind::Limit, message)
}
