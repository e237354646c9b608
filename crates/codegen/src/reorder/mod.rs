//! Moves instructions up within their blocks, before allocation. This knows what may move, and how many registers a
//! move would take. What is worth moving is for each family to say.

mod lifetimes;

use crate::loops::Loops;
use crate::mir::{Constraint, Function, Inst, VReg, VRegInfo};
use lifetimes::Lifetimes;

/// An instruction passes so many others at most.
const MAX_DISTANCE: usize = 256;

const UNREAD: u32 = u32::MAX;
const OUTLIVES: u32 = u32::MAX - 1;

/// A number of registers for each of a target's two banks.
pub type Banks = [u32; 2];

/// The bank of a value, and how many of its registers that takes.
pub type Weigher = fn(VRegInfo) -> (usize, u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mobility {
    Moves,
    /// Others may pass it.
    Stays,
    /// Nothing passes it.
    #[default]
    Wall,
}

/// How an instruction bears on the order of the others, beside the values that it reads and defines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conduct {
    pub mobility: Mobility,
    pub latency: u32,
    /// A bit for each kind of memory that it reads, and for each whose loads may not pass it.
    pub loads: u64,
    pub guards: u64,
    pub reads_flags: bool,
    pub writes_flags: bool,
    /// It is for the family's own use, and moves with the instruction.
    pub mark: u32,
}

/// What is known of a whole function.
pub struct Reorderer {
    pub loops: Loops,
    weigh: Weigher,
    lifetimes: Lifetimes,
    /// For each value of the open block, the place of its last reader.
    ends: Vec<u32>,
    /// For each value, the last search that has met it.
    met: Vec<u32>,
    searches: u32,
}

/// A block whose order is being changed.
pub struct Line<'a> {
    pub insts: &'a mut [Inst],
    pub conducts: Vec<Conduct>,
    /// The registers that are taken after each instruction.
    pub taken: Vec<Banks>,
    vregs: &'a [VRegInfo],
    whole: &'a mut Reorderer,
}

/// An instruction with those before it that it needs, and the first place to which they could all go.
pub struct Slice {
    pub first: usize,
    /// Their places, in falling order.
    members: Vec<usize>,
}

impl Slice {
    pub fn members(&self) -> &[usize] {
        &self.members
    }

    /// Keeps only what the instruction needs.
    pub fn leave_out_last(&mut self) {
        self.members.drain(..self.members.len().min(1));
    }
}

/// A new order of a run of instructions.
pub struct Move {
    pub first: usize,
    /// For each place from the first on, the place that its instruction has now.
    pub order: Vec<usize>,
    /// How many go ahead of the others.
    pub moved: usize,
    pub taken: Vec<Banks>,
    /// The values that die in the run, with their new last readers.
    ends: Vec<(VReg, u32)>,
}

impl Move {
    pub fn passed(&self) -> usize {
        self.order.len() - self.moved
    }
}

pub fn peak(taken: &[Banks]) -> Banks {
    taken.iter().fold([0; 2], |most, one| [most[0].max(one[0]), most[1].max(one[1])])
}

impl Reorderer {
    /// Absent if so many values live through so many blocks that counting them would take long.
    pub fn new(function: &Function, weigh: Weigher) -> Option<Self> {
        let (loops, count) = (Loops::of_function(function), function.vregs.len());
        let lifetimes = Lifetimes::of(function, &loops, weigh)?;
        Some(Self { loops, weigh, lifetimes, ends: vec![UNREAD; count], met: vec![0; count], searches: 0 })
    }

    pub fn open<'a>(
        &'a mut self,
        function: &'a mut Function,
        block: usize,
        conduct: &dyn Fn(&Inst) -> Conduct,
    ) -> Line<'a> {
        let (insts, at_end) = (&mut function.blocks[block].insts[..], self.lifetimes.at_end[block]);
        let guarded = |conduct: Conduct| match function.fixes_accesses && conduct.loads | conduct.guards != 0 {
            true => Conduct { loads: if conduct.loads != 0 { !0 } else { 0 }, guards: !0, ..conduct },
            false => conduct,
        };
        insts.iter().flat_map(Inst::reg_defs).for_each(|def| self.ends[def.vreg.index()] = UNREAD);
        insts.iter().flat_map(Inst::reg_uses).for_each(|read| self.ends[read.vreg.index()] = 0);
        self.lifetimes.outliving[block].iter().for_each(|value| self.ends[value.index()] = OUTLIVES);
        let (conducts, order) = (insts.iter().map(conduct).map(guarded).collect(), (0..insts.len()).collect());
        let mut line = Line { insts, conducts, taken: Vec::new(), vregs: &function.vregs, whole: self };
        let Move { taken, ends, .. } = line.count(0, order, 0, at_end);
        ends.into_iter().for_each(|(value, end)| line.whole.ends[value.index()] = end);
        Line { taken, ..line }
    }
}

impl Line<'_> {
    /// Whether the present search meets a value for the first time.
    fn meets(whole: &mut Reorderer, value: VReg) -> bool {
        std::mem::replace(&mut whole.met[value.index()], whole.searches) != whole.searches
    }

    /// Counts the registers from the end of a new order back to its start.
    fn count(&mut self, first: usize, order: Vec<usize>, moved: usize, mut live: Banks) -> Move {
        let (whole, end) = (&mut *self.whole, first + order.len());
        let (mut taken, mut ends, weigh) = (vec![live; order.len()], Vec::new(), whole.weigh);
        whole.searches += 1;
        for (offset, &place) in order.iter().enumerate().rev() {
            taken[offset] = live;
            for def in self.insts[place].reg_defs().filter(|def| whole.ends[def.vreg.index()] != UNREAD) {
                let (bank, width) = weigh(self.vregs[def.vreg.index()]);
                live[bank] = live[bank].saturating_sub(width);
            }
            for value in self.insts[place].reg_uses().map(|read| read.vreg) {
                if (whole.ends[value.index()] as usize) < end && Self::meets(whole, value) {
                    let (bank, width) = weigh(self.vregs[value.index()]);
                    live[bank] += width;
                    ends.push((value, (first + offset) as u32));
                }
            }
        }
        Move { first, order, moved, taken, ends }
    }

    /// Goes back from an instruction until something cannot be passed, or `stops` says so of it, given whether the
    /// slice needs it.
    pub fn slice(&mut self, place: usize, stops: impl Fn(&Conduct, bool) -> bool) -> Slice {
        let (mut slice, mut loads, mut needs_flags) = (Slice { first: place + 1, members: Vec::new() }, 0, false);
        self.whole.searches += 1;
        for at in (place.saturating_sub(MAX_DISTANCE)..=place).rev() {
            let (inst, conduct, whole) = (&self.insts[at], &self.conducts[at], &mut *self.whole);
            let is_needed = at == place
                || needs_flags && conduct.writes_flags
                || inst.reg_defs().any(|def| whole.met[def.vreg.index()] == whole.searches);
            let stays = conduct.mobility == Mobility::Wall || is_needed && conduct.mobility != Mobility::Moves;
            if stays || conduct.guards & loads != 0 || at < place && stops(conduct, is_needed) {
                break;
            }
            if is_needed {
                inst.reg_uses().for_each(|read| _ = Self::meets(whole, read.vreg));
                needs_flags = conduct.reads_flags || needs_flags && !conduct.writes_flags;
                loads |= conduct.loads;
                slice.members.push(at);
            }
            slice.first = at;
        }
        slice
    }

    /// The slice's members from `first` on, ahead of the others there. Absent if they would pass nothing, if an
    /// instruction would get other flags, or if one would overwrite a value that is still to be read.
    pub fn plan(&mut self, slice: &Slice, mut first: usize) -> Option<Move> {
        let (last, mut order) = (*slice.members.first()?, slice.members.clone());
        let is_member = |place: &usize| slice.members.binary_search_by(|member| place.cmp(member)).is_ok();
        first = (first.max(slice.first)..last).find(|place| !is_member(place))?;
        order.retain(|&place| place >= first);
        order.reverse();
        let moved = order.len();
        order.extend((first..last).filter(|place| !is_member(place)));
        self.keeps_flags(first, &order).then_some(())?;
        let planned = self.count(first, order, moved, self.taken[last]);
        let end_of = |value| planned.ends.iter().find(|end| end.0 == value).map(|end| end.1 as usize);
        let needs_copy = |(offset, &place): (usize, &usize)| {
            let inst = &self.insts[place];
            let is_tied = inst.reg_defs().any(|def| matches!(def.constraint, Constraint::Tied(_)));
            let was_last = |value: &VReg| self.whole.ends[value.index()] as usize == place;
            let mut dying = inst.reg_uses().map(|read| read.vreg).filter(was_last);
            is_tied && dying.any(|value| end_of(value) != Some(first + offset))
        };
        (!planned.order[..moved].iter().enumerate().any(needs_copy)).then_some(planned)
    }

    /// Whether each reader of the flags, in the run or after it, still finds those of the same instruction.
    fn keeps_flags(&self, first: usize, order: &[usize]) -> bool {
        let (end, conducts) = (first + order.len(), &self.conducts);
        let setter_now = |reader: usize| (first..reader).rfind(|&place| conducts[place].writes_flags);
        let mut setter = None;
        for &place in order {
            if conducts[place].reads_flags && setter != setter_now(place) {
                return false;
            }
            setter = if conducts[place].writes_flags { Some(place) } else { setter };
        }
        let next = || conducts[end..].iter().find(|conduct| conduct.reads_flags || conduct.writes_flags);
        setter == setter_now(end) || next().is_none_or(|conduct| !conduct.reads_flags)
    }

    /// The registers that are taken in the run that a move would change.
    pub fn taken_before(&self, planned: &Move) -> &[Banks] {
        &self.taken[planned.first..][..planned.order.len()]
    }

    /// How many registers of a bank an instruction frees, less those that it takes.
    pub fn frees(&self, place: usize, bank: usize) -> u32 {
        place.checked_sub(1).map_or(0, |before| self.taken[before][bank].saturating_sub(self.taken[place][bank]))
    }

    pub fn make(&mut self, planned: Move) {
        let Move { first, order, taken, ends, .. } = planned;
        let insts: Vec<_> = order.iter().map(|&place| (self.insts[place].clone(), self.conducts[place])).collect();
        for ((place, (inst, conduct)), taken) in (first..).zip(insts).zip(taken) {
            (self.insts[place], self.conducts[place], self.taken[place]) = (inst, conduct, taken);
        }
        ends.into_iter().for_each(|(value, end)| self.whole.ends[value.index()] = end);
    }
}
