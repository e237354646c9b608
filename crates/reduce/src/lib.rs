//! Cuts LLVM IR down while a predicate holds of it.
//!
//! It edits the text, so whatever the parser passes over stays as it was written. The parser says where to edit, and
//! whether the result is valid.

mod draft;
mod edit;
mod names;
mod passes;
mod routine;

use draft::Draft;
use edit::{Change, Edit};
use passes::{PASSES, Pass, SWEEPS};
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A smaller text, of which the predicate has just held.
pub struct Progress<'a> {
    /// What was cut.
    pub pass: &'static str,
    pub text: &'a str,
    pub functions: usize,
    pub instructions: usize,
}

/// A text that no pass can make smaller and keep interesting. `source` is taken to be interesting, and the predicate
/// sees no text with more errors than that has. `suspect` names a function that is first tried alone.
pub fn reduce(
    source: &str,
    suspect: &str,
    is_interesting: impl FnMut(&str) -> bool,
    improved: impl FnMut(Progress),
) -> String {
    let best = Draft::new(source.to_owned());
    let mut search = Search { best, refused: HashSet::new(), is_interesting, improved };
    let others = passes::other_bodies(&search.best, suspect);
    if !others.is_empty() {
        search.accepts("functions", search.best.edited(&others));
    }
    for edit in [names::for_numbers(&search.best), Edit::new()] {
        if search.accepts("comments", search.best.edited(&edit)) {
            break;
        }
    }
    loop {
        let before = search.best.weight();
        for pass in PASSES {
            search.sweep();
            search.run(pass);
        }
        if search.best.weight() == before {
            return search.best.text;
        }
    }
}

struct Search<P, I> {
    best: Draft,
    /// The hashes of the texts that the predicate has refused.
    refused: HashSet<u64>,
    is_interesting: P,
    improved: I,
}

impl<P: FnMut(&str) -> bool, I: FnMut(Progress)> Search<P, I> {
    fn accepts(&mut self, pass: &'static str, candidate: Draft) -> bool {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&candidate.text);
        let holds = candidate.errors <= self.best.errors
            && !self.refused.contains(&hash)
            && (self.is_interesting)(&candidate.text);
        if holds {
            let (functions, instructions) = (candidate.bodies().count(), candidate.instructions());
            (self.improved)(Progress { pass, text: &candidate.text, functions, instructions });
            self.best = candidate;
        } else {
            self.refused.insert(hash);
        }
        holds
    }

    fn sweep(&mut self) {
        for sweep in SWEEPS {
            let edit = sweep(&self.best);
            if !edit.is_empty() {
                self.accepts("unused code", self.best.edited(&edit));
            }
        }
    }

    /// Where edits combine, it tries all of them, then halves, and so on down to each alone.
    fn run(&mut self, pass: &Pass) {
        // A sweep that has something to take from the best text has been refused, and would spoil each candidate.
        let sweeps: Vec<_> = SWEEPS.iter().filter(|sweep| sweep(&self.best).is_empty()).collect();
        let mut edits = (pass.edits)(&self.best);
        let mut size = if pass.combines { edits.len() } else { 1 };
        while size > 0 {
            let mut start = 0;
            while start < edits.len() {
                let changes: Vec<Change> = edits[start..].iter().take(size).flatten().cloned().collect();
                let mut candidate = self.best.edited(&changes);
                for sweep in &sweeps {
                    let unused = sweep(&candidate);
                    if !unused.is_empty() {
                        candidate = candidate.edited(&unused);
                    }
                }
                if candidate.weight() < self.best.weight() && self.accepts(pass.name, candidate) {
                    edits = (pass.edits)(&self.best);
                } else {
                    start += size;
                }
            }
            size = if size == 1 { 0 } else { size.min(edits.len()).div_ceil(2) };
        }
    }
}
