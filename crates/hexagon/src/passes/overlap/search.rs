//! Looks for the best plan of a loop with its rounds one after another, and for the best in which they overlap.

use super::body::Body;
use super::needs::{Needs, Wait};
use super::plan::{self, Plan};
use crate::abi::{PREDICATE, width};
use rustc_hash::FxHashMap;
use whyasm_codegen::mir::{Function, VReg};

/// The most registers and predicates that a plan may keep busy. The rest are for what lives around the loop.
pub const MAX_LIVE: [u32; 2] = [22, 4];
/// With more registers than this, some must probably be saved.
const FREE_REGISTERS: u32 = 13;
/// So many intervals are tried.
const MAX_INTERVALS: usize = 6;

#[derive(Clone)]
pub struct Rated {
    pub plan: Plan,
    /// Of each round.
    pub packets: i32,
    pub cycles: i32,
    /// The most registers that are live at once, and the most predicates.
    pub live: [u32; 2],
}

impl Rated {
    pub fn has_registers(&self) -> bool {
        self.live[0] <= MAX_LIVE[0] && self.live[1] <= MAX_LIVE[1]
    }

    /// The cycles and the packets of so many rounds, with what it takes to start and to end them.
    pub fn total(&self, rounds: i32) -> [i32; 2] {
        let (saves, stages) = (self.live[0].saturating_sub(FREE_REGISTERS) as i32, self.plan.stages());
        let around =
            saves + (stages - 1) * (stages - 1) + (self.plan.length() - self.plan.interval).clamp(0, 2 * stages);
        [self.cycles, self.packets].map(|each| rounds * each + around)
    }
}

pub struct Search<'a> {
    pub function: &'a Function,
    pub body: &'a Body,
    pub needs: &'a Needs,
    pub version: u8,
    /// How many the loop is taken to have.
    pub rounds: i32,
}

impl Search<'_> {
    fn rate(&self, plan: Plan) -> Rated {
        let ([packets, cycles], live) = (plan.costs(self.needs), self.live(&plan));
        Rated { plan, packets, cycles, live }
    }

    pub fn best(&self, plans: impl IntoIterator<Item = Rated>) -> Option<Rated> {
        plans.into_iter().min_by_key(|it| (!it.has_registers(), it.total(self.rounds), it.live[0]))
    }

    fn live(&self, Plan { interval, times }: &Plan) -> [u32; 2] {
        let (body, mut ends) = (self.body, FxHashMap::<VReg, i32>::default());
        let (makers, mut live) = (body.makers(), vec![[0; 2]; *interval as usize]);
        for (step, &time) in body.steps.iter().zip(times) {
            for operand in step.inst.reg_uses() {
                let next = body.params.iter().position(|&param| param == operand.vreg).map(|at| body.next[at]);
                let end = ends.entry(next.unwrap_or(operand.vreg)).or_default();
                *end = (time + next.map_or(0, |_| *interval)).max(*end);
            }
        }
        for (value, end) in ends {
            let start = makers.get(&value).map(|&maker| times[maker]);
            let span = start.map_or(0..*interval, |start| start..end.clamp(start + 1, start + interval));
            let kind = usize::from(self.function.vregs[value.index()].class == PREDICATE.class);
            span.for_each(|time| live[(time % interval) as usize][kind] += u32::from(width(self.function, value)));
        }
        [0, 1].map(|kind| live.iter().map(|at| at[kind]).max().unwrap_or(0))
    }

    /// The written order needs few registers, and fewer still if what waits for nothing is spread over `pace` cycles. The
    /// longest chain first takes few cycles.
    fn plans(&self, needs: &Needs, interval: i32, pace: i32) -> Vec<Plan> {
        let Some((earliest, heights)) = plan::chains(needs, interval, true).zip(plan::chains(needs, interval, false))
        else {
            return Vec::new();
        };
        let sources: Vec<usize> =
            (0..earliest.len()).filter(|&at| needs.inputs(at) == 0 && needs.has_readers(at)).collect();
        let mut paced = earliest.clone();
        sources
            .iter()
            .zip(0..)
            .for_each(|(&at, number)| paced[at] = paced[at].max(number * pace / sources.len() as i32));
        let (written, urgent) = (vec![0; heights.len()], heights.iter().map(|height| -height).collect());
        let ways = [(&paced, &written), (&earliest, &written), (&earliest, &urgent)]
            .into_iter()
            .skip((paced == earliest).into());
        ways.filter_map(|(earliest, ranks)| plan::find(needs, self.version, interval, earliest, ranks)).collect()
    }

    /// With an interval so long that nothing overlaps, which is then cut to the round's own length.
    pub fn plain(&self) -> Option<Rated> {
        let (needs, endless) = (self.needs, 2 * self.needs.forms.len() as i32 + 2);
        let plans = self.plans(needs, endless, Self::least_interval(needs, needs.least_packets().0, endless));
        self.best(plans.into_iter().map(|plan| self.rate(Plan { interval: plan.length(), ..plan })))
    }

    /// The shortest interval that the waits allow, from `least` on, and at most `most`.
    pub fn least_interval(needs: &Needs, mut least: i32, mut most: i32) -> i32 {
        let mut middle = least;
        while least < most {
            if plan::chains(needs, middle, true).is_some() {
                most = middle
            } else {
                least = middle + 1
            }
            middle = (least + most) / 2;
        }
        least
    }

    fn shortest(&self, needs: &Needs, below: i32) -> Option<Rated> {
        let least = Self::least_interval(needs, needs.least_packets().0, below);
        let intervals = std::iter::successors(Some(least), |interval| Some(interval + 1 + (interval - least) / 2));
        let mut found = None;
        for interval in intervals.take(MAX_INTERVALS).take_while(|&interval| interval < below) {
            if found
                .as_ref()
                .is_some_and(|it: &Rated| it.has_registers() && it.total(self.rounds)[0] <= self.rounds * interval + 2)
            {
                break;
            }
            let plans = self.plans(needs, interval, interval).into_iter().map(|plan| self.rate(plan));
            found = self.best(found.into_iter().chain(plans));
        }
        found
    }

    /// Where a chain of slow instructions sets the pace, a packet may as well stall as stand half empty.
    pub fn overlapped(&self, plain: &Rated) -> Option<Rated> {
        let (needs, patient) = (self.needs, self.shortest(self.needs, plain.cycles));
        let packets = patient.as_ref().map_or(plain.packets, |found| found.packets);
        if packets <= needs.least_packets().0 || needs.waits.iter().all(|wait| wait.cycles < 2) {
            return patient;
        }
        let waits = needs.waits.iter().map(|&wait| Wait { cycles: wait.cycles.min(1), ..wait }).collect();
        self.best(patient.into_iter().chain(self.shortest(&Needs { waits, ..needs.clone() }, packets)))
    }
}
