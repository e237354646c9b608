//! Which of a function's instructions have run, which ways its branches went, and how near its comparisons came to turning.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// A verdict names so many stretches of lines that never ran.
const MAX_NAMED_STRETCHES: usize = 4;

/// An instruction of the function that is judged, or on Hexagon a packet.
pub struct Site {
    pub statement: usize,
    /// Counted from 0.
    pub lines: Range<usize>,
    pub instructions: usize,
    /// It goes on in one of two ways.
    pub is_branch: bool,
}

/// How much of a function's assembly ran on the inputs that agreed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    pub instructions: usize,
    pub instructions_run: usize,
    pub branches: usize,
    /// Those that were both taken and not taken.
    pub branches_run: usize,
    /// The stretches of the assembly's lines that never ran, counted from 0.
    pub never_run: Vec<Range<usize>>,
}

/// Two integers that an instruction compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub statement: usize,
    pub bits: u32,
    pub left: u64,
    pub right: u64,
}

impl Comparison {
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// How far the left lies above the right.
    pub fn gap(self) -> i64 {
        (self.left.wrapping_sub(self.right) << (64 - self.bits)) as i64 >> (64 - self.bits)
    }
}

/// What a run can show that none before it has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Ran(usize),
    Edge(usize, usize),
    /// A comparison's sides were equal, or one apart.
    Close(usize, i64),
}

/// The way that one run took.
#[derive(Default)]
pub struct Path {
    features: FxHashSet<Feature>,
    last: Option<usize>,
    pub(crate) steps: u64,
    /// The first and the last time of each, by statement.
    comparisons: FxHashMap<usize, [Comparison; 2]>,
}

impl Path {
    /// A vector instruction is idle when no lane is on.
    pub fn visit(&mut self, statement: usize, is_idle: bool) {
        self.steps += 1;
        self.features.extend(self.last.replace(statement).map(|last| Feature::Edge(last, statement)));
        self.features.extend((!is_idle).then_some(Feature::Ran(statement)));
    }

    /// The code has ended, or another wave takes its turn.
    pub fn leave(&mut self) {
        self.features.extend(self.last.take().map(|last| Feature::Edge(last, usize::MAX)));
    }

    /// The instruction that is running compares two integers of up to 64 bits.
    pub fn compare(&mut self, left: u64, right: u64, bits: u32) {
        let Some(statement) = self.last else { return };
        let mut comparison = Comparison { statement, bits: bits.clamp(1, 64), left, right };
        (comparison.left, comparison.right) = (left & comparison.mask(), right & comparison.mask());
        self.comparisons.entry(statement).or_insert([comparison; 2])[1] = comparison;
        let gap = comparison.gap();
        self.features.extend((gap.unsigned_abs() <= 1).then_some(Feature::Close(statement, gap)));
    }

    /// The statement at which a run that failed had come.
    pub(crate) fn last(&self) -> Option<usize> {
        self.last
    }

    /// In the order of the code.
    pub(crate) fn comparisons(&self) -> Vec<Comparison> {
        let mut all: Vec<_> = self.comparisons.values().flatten().copied().collect();
        all.sort_by_key(|comparison| comparison.statement);
        all.dedup();
        all
    }
}

/// What all the runs of one function have shown.
pub(crate) struct Explored {
    sites: Vec<Site>,
    features: FxHashSet<Feature>,
    /// By statement: how many others have followed it.
    ways: FxHashMap<usize, u32>,
}

impl Explored {
    pub fn new(sites: Vec<Site>) -> Self {
        Self { sites, features: FxHashSet::default(), ways: FxHashMap::default() }
    }

    /// Whether the path shows anything new.
    pub fn add(&mut self, path: &Path) -> bool {
        let before = self.features.len();
        for &feature in &path.features {
            if let (true, Feature::Edge(from, _)) = (self.features.insert(feature), feature) {
                *self.ways.entry(from).or_default() += 1;
            }
        }
        self.features.len() > before
    }

    pub fn has_run(&self, statement: usize) -> bool {
        self.features.contains(&Feature::Ran(statement))
    }

    pub fn has_seen_gap(&self, statement: usize, gap: i64) -> bool {
        self.features.contains(&Feature::Close(statement, gap))
    }

    fn went_both_ways(&self, site: &Site) -> bool {
        self.ways.get(&site.statement).is_some_and(|&ways| ways > 1)
    }

    pub fn is_complete(&self) -> bool {
        self.sites.iter().all(|site| self.has_run(site.statement) && (!site.is_branch || self.went_both_ways(site)))
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        for stretch in self.sites.chunk_by(|a, b| self.has_run(a.statement) == self.has_run(b.statement)) {
            let count: usize = stretch.iter().map(|site| site.instructions).sum();
            coverage.instructions += count;
            if self.has_run(stretch[0].statement) {
                coverage.instructions_run += count;
            } else {
                coverage.never_run.push(stretch[0].lines.start..stretch[stretch.len() - 1].lines.end);
            }
        }
        let branches = || self.sites.iter().filter(|site| site.is_branch);
        coverage.branches = branches().count();
        coverage.branches_run = branches().filter(|site| self.went_both_ways(site)).count();
        coverage
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.instructions_run, self.instructions) {
            (run, all) if run == all => write!(out, "every instruction ran")?,
            (run, all) => write!(out, "{run} of {all} instructions ran")?,
        }
        if let [first, rest @ ..] = &self.never_run[..] {
            let name = |lines: &Range<usize>| match lines.len() {
                ..=1 => lines.end.to_string(),
                _ => format!("{}-{}", lines.start + 1, lines.end),
            };
            let names: Vec<_> = self.never_run.iter().take(MAX_NAMED_STRETCHES).map(name).collect();
            let plural = if rest.is_empty() && first.len() <= 1 { "" } else { "s" };
            let more = if self.never_run.len() > names.len() { " and others" } else { "" };
            write!(out, " (never line{plural} {}{more})", names.join(", "))?;
        }
        match (self.branches_run, self.branches) {
            (_, 0) => Ok(()),
            (run, all) if run == all => write!(out, ", and every branch went both ways"),
            (_, 1) => write!(out, ", and the branch did not go both ways"),
            (run, all) => write!(out, ", and {run} of {all} branches went both ways"),
        }
    }
}
