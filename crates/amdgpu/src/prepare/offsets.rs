//! Chooses anchors: addresses that are computed once, and that nearby accesses reach through their offset fields.

use crate::hardware::Generation;
use crate::hardware::access::Segment;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::RangeInclusive;
use whyasm_rules::picture::{Offsets, Picture};
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    PROMOTE = optional Refine "amdgpu.offset.promote"
        "Accesses at one base plus different constants share one 64-bit add, and reach it through their offset fields."
        llvm "SILoadStoreOptimizer::promoteConstantOffsetToImm in Target/AMDGPU/SILoadStoreOptimizer.cpp";
}

/// A picture shows so many of the later accesses on each side.
const DRAWN_EACH_WAY: usize = 16;

/// A load, store or atomic whose address is a 64-bit base in vector registers plus a constant.
#[derive(Clone, Copy, Debug)]
pub struct Access<K> {
    /// Stands for its opcode and its base. Only accesses with equal keys share an anchor.
    pub key: K,
    pub segment: Segment,
    pub constant: i64,
    /// Its offset field is still 0.
    pub is_free: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor<F> {
    /// The index of the access before which base + `constant` is computed.
    pub before: usize,
    pub constant: i64,
    pub fired: F,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rebased {
    /// An index into [`Promotion::anchors`].
    pub anchor: usize,
    pub offset: i64,
}

#[derive(Debug)]
pub struct Promotion<F> {
    pub anchors: Vec<Anchor<F>>,
    /// One for each access; absent if it stays as it is.
    pub rebased: Vec<Option<Rebased>>,
}

/// The later accesses of one key whose fields are free: their constants and indices.
type Candidates = BTreeSet<(i128, usize)>;

/// Takes a block's accesses in order. `decide` records an attempt on the access of that index, and answers if it fires.
pub fn promote<K: Hash + Eq, F>(
    accesses: &[Access<K>],
    generation: Generation,
    explain: bool,
    mut decide: impl FnMut(usize, Attempt) -> Option<F>,
) -> Promotion<F> {
    let mut groups: FxHashMap<&K, Candidates> = FxHashMap::default();
    for (index, access) in accesses.iter().enumerate().filter(|(_, access)| access.is_free) {
        groups.entry(&access.key).or_default().insert((access.constant.into(), index));
    }
    let mut promotion = Promotion { anchors: Vec::new(), rebased: vec![None; accesses.len()] };
    let mut is_settled = vec![false; accesses.len()];
    for (index, access) in accesses.iter().enumerate() {
        let (later, constant) = (groups.entry(&access.key).or_default(), i128::from(access.constant));
        later.remove(&(constant, index));
        if is_settled[index] || constant == 0 {
            continue;
        }
        let reach = access.segment.reach(generation);
        let chosen = farthest(later, constant, &reach);
        let attempt = attempt(access, generation, later, chosen.map(|(anchor, _)| anchor), explain);
        let (Some(fired), Some((anchor, holder))) = (decide(index, attempt), chosen) else { continue };

        let (low, high) = (anchor + i128::from(*reach.start()), anchor + i128::from(*reach.end()));
        let sharers: Vec<_> = later.range((low, 0)..=(high, usize::MAX)).copied().collect();
        for (constant, sharer) in sharers.into_iter().chain([(constant, index)]) {
            let offset = (constant - anchor) as i64;
            promotion.rebased[sharer] = Some(Rebased { anchor: promotion.anchors.len(), offset });
            // One at the anchor's own address still has a free field.
            if offset != 0 {
                later.remove(&(constant, sharer));
                is_settled[sharer] = true;
            }
        }
        is_settled[holder] = true;
        promotion.anchors.push(Anchor { before: index, constant: anchor as i64, fired });
    }
    promotion
}

/// The farthest from which a field reaches `constant`, and the first of them on a tie.
fn farthest(later: &Candidates, constant: i128, reach: &RangeInclusive<i64>) -> Option<(i128, usize)> {
    let (low, high) = (constant - i128::from(*reach.end()), constant - i128::from(*reach.start()));
    let within = later.range((low, 0)..=(high, usize::MAX));
    let (lowest, highest) = (within.clone().next()?, later.range((within.clone().next_back()?.0, 0)..).next()?);
    let distant = [*lowest, *highest].into_iter().filter(|&(anchor, _)| anchor != constant);
    distant.min_by_key(|&(anchor, index)| (-(anchor - constant).abs(), index))
}

fn attempt<K>(
    access: &Access<K>,
    generation: Generation,
    later: &Candidates,
    anchor: Option<i128>,
    explain: bool,
) -> Attempt {
    let constant = i128::from(access.constant);
    let field = |generation: Generation| {
        let reach = access.segment.reach(generation);
        format!("{}'s field holds {}..{}", generation.processor(), reach.start(), reach.end())
    };
    let distance = |anchor: i128| format!("base{constant:+} is {} from base{anchor:+}", constant - anchor);
    // The two newest generations differ in their fields, so each is compared with the other.
    let elsewhere = || {
        let other = if generation == Generation::Gfx10 { Generation::Gfx11 } else { Generation::Gfx10 };
        match farthest(later, constant, &access.segment.reach(other)).map(|(anchor, _)| anchor) {
            same if same == anchor => String::new(),
            Some(anchor) => format!("; {}, so it would take base{anchor:+}", field(other)),
            None => format!("; {}, so it would find no anchor", field(other)),
        }
    };
    let nearest = || {
        let neighbours = [later.range(..(constant, 0)).next_back(), later.range((constant + 1, 0)..).next()];
        neighbours.into_iter().flatten().map(|&(other, _)| other).min_by_key(|other| (other - constant).abs())
    };
    let has_later = nearest().is_some();
    let picture = || {
        let (below, above) = (later.range(..(constant, 0)).rev(), later.range((constant, 0)..));
        let near = below.take(DRAWN_EACH_WAY).chain(above.take(DRAWN_EACH_WAY)).map(|&(other, _)| other as i64);
        let (anchor, reach) = (anchor.map(|anchor| anchor as i64), access.segment.reach(generation).into_inner());
        Picture::Offsets(Offsets { own: access.constant, later: near.collect(), anchor, reach })
    };
    Attempt::new(&PROMOTE, None, explain)
        .drawing(picture)
        .guard("its offset field is free", access.is_free, || {
            if access.is_free { "the field is 0" } else { "the offset field is in use already" }.to_owned()
        })
        .guard("a later access has the same opcode and base, another constant and a free field", has_later, || {
            if has_later {
                format!("candidates: {}", later.len())
            } else {
                format!("no later access of this opcode and base is left to anchor base{constant:+}")
            }
        })
        .guard("one of them is within reach", anchor.is_some(), || match anchor {
            Some(anchor) => format!("{}, the farthest within reach", distance(anchor)),
            None => {
                format!("{}, the nearest, but {}{}", distance(nearest().unwrap_or(0)), field(generation), elsewhere())
            }
        })
        .saying(|| {
            let anchor = distance(anchor.unwrap_or(0));
            format!("{anchor}, which becomes the anchor: it is the farthest, as {}{}", field(generation), elsewhere())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each access's anchor and offset.
    fn promoted(generation: Generation, segment: Segment, constants: &[i64]) -> Vec<(i64, i64)> {
        let access = |&constant| Access { key: (), segment, constant, is_free: true };
        let accesses: Vec<_> = constants.iter().map(access).collect();
        let Promotion { anchors, rebased } =
            promote(&accesses, generation, true, |_, tried| tried.passed.then_some(()));
        let place = |(rebased, &own): (Option<Rebased>, _)| {
            rebased.map_or((own, 0), |to| (anchors[to.anchor].constant, to.offset))
        };
        rebased.into_iter().zip(constants).map(place).collect()
    }

    #[test]
    fn the_width_of_the_field_decides_the_anchor() {
        let constants = [9000, 7500, 12000];
        assert_eq!(promoted(Generation::Gfx10, Segment::Global, &constants), [(7500, 1500), (7500, 0), (12000, 0)]);
        assert_eq!(promoted(Generation::Gfx11, Segment::Global, &constants), [(12000, -3000), (7500, 0), (12000, 0)]);
        assert_eq!(promoted(Generation::Gfx11, Segment::Flat, &constants), [(7500, 1500), (7500, 0), (12000, 0)]);
        assert_eq!(promoted(Generation::Gfx10, Segment::Flat, &constants), [(9000, 0), (7500, 0), (12000, 0)]);
    }

    #[test]
    fn the_field_reaches_one_further_down_than_up() {
        assert_eq!(promoted(Generation::Gfx9, Segment::Global, &[8, 4104])[0], (4104, -4096));
        assert_eq!(promoted(Generation::Gfx9, Segment::Global, &[4104, 8])[0], (4104, 0));
    }

    #[test]
    fn the_first_of_two_as_far_wins() {
        assert_eq!(promoted(Generation::Gfx9, Segment::Global, &[500, 900, 100])[0], (900, -400));
        assert_eq!(promoted(Generation::Gfx9, Segment::Global, &[500, 100, 900])[0], (100, 400));
    }

    #[test]
    fn constants_at_the_ends_of_the_range_do_not_overflow() {
        let promoted = promoted(Generation::Gfx9, Segment::Global, &[i64::MAX, i64::MIN, i64::MAX - 1]);
        assert_eq!(promoted, [(i64::MAX - 1, 1), (i64::MIN, 0), (i64::MAX - 1, 0)]);
    }
}
