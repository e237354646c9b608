//! Pointers, and the objects that they are derived from.
//!
//! Machine code puts its stack objects where it likes. A pointer to such a hidden object has a made-up
//! address, of which only the bits below the object's alignment count as known.

use super::scalar::{Note, ones};
use super::{Memory, Program, Scalar, Stop, integer, labels};
use crate::{BinaryOp, Flags, IndexStep, IndexWalk, IntPredicate, TypeId};
use num_traits::{ToPrimitive, Zero};

/// The object that a pointer may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub region: u64,
    /// In the pointer's own address space.
    pub start: u64,
    pub size: u64,
    /// The alignment of a hidden object.
    pub hidden: Option<u64>,
}

impl Origin {
    pub fn pointer(self, width: u32) -> Scalar {
        self.attach(Scalar::new(width, self.start))
    }

    fn attach(self, address: Scalar) -> Scalar {
        let known = self.hidden.map_or(address.width, u64::trailing_zeros);
        Scalar { unknown: ones(address.width) >> known << known, note: Some(Note::Address(self)), ..address }
    }

    /// How far into the object an address is. Its end counts as within it.
    pub fn offset(self, address: &Scalar) -> Option<u64> {
        address.bits.to_u64()?.checked_sub(self.start).filter(|&offset| offset <= self.size)
    }
}

/// The address itself, even if it is made up.
fn revealed(pointer: &Scalar) -> Scalar {
    if pointer.origin().is_some() { Scalar::new(pointer.width, pointer.bits.clone()) } else { pointer.clone() }
}

fn share_an_object(a: &Scalar, b: &Scalar) -> bool {
    a.origin().is_some() && a.origin() == b.origin()
}

/// Keeps track of a hidden object through `ptrtoint`: an address plus or minus a number, or a distance.
pub fn integer_arithmetic(op: BinaryOp, flags: Flags, a: &Scalar, b: &Scalar) -> Option<Scalar> {
    let hidden = |lane: &Scalar| lane.origin().filter(|origin| origin.hidden.is_some());
    let origin = match (hidden(a), hidden(b)) {
        (Some(_), Some(_)) if op == BinaryOp::Sub && share_an_object(a, b) => None,
        (Some(origin), None) if b.exact().is_some() => Some(origin),
        (None, Some(origin)) if op == BinaryOp::Add && a.exact().is_some() => Some(origin),
        _ => return None,
    };
    let result = integer::binary(op, flags, &revealed(a), &revealed(b)).ok()?;
    Some(match origin {
        Some(origin) if !result.poison => origin.attach(result),
        _ => result,
    })
}

/// Clears low bits of the address of a hidden object, if it is aligned well enough for the distance to be known.
pub fn rounded_down(address: &Scalar, mask: &Scalar) -> Option<Scalar> {
    let (origin, cleared) = (address.origin()?, mask.exact()? ^ ones(mask.width));
    (cleared < origin.hidden?.into()).then(|| origin.attach(integer::and(&revealed(address), mask)))
}

/// `ptrtoint` and `inttoptr`. An integer may be turned into a pointer to any object whose place is known.
pub fn convert(lane: &Scalar, width: u32) -> Scalar {
    match lane.origin() {
        Some(origin) if origin.hidden.is_some() => lane.resized(width, false),
        _ => Scalar { note: None, ..lane.resized(width, false) },
    }
}

/// `icmp`, which knows more about hidden objects than their bits tell.
pub fn compare(memory: &Memory, space: u32, predicate: IntPredicate, flags: Flags, a: &Scalar, b: &Scalar) -> Scalar {
    let within = |lane: &Scalar| lane.origin().and_then(|origin| origin.offset(lane)).is_some();
    if share_an_object(a, b) && within(a) && within(b) {
        return integer::compare(predicate, flags, &revealed(a), &revealed(b), false);
    }
    // The end of one object may be the start of another, and a dead object's place may be used again.
    let is_inside = |lane: &Scalar| {
        memory.origin_of(space, lane).is_some_and(|origin| {
            memory.is_alive(origin) && origin.offset(lane).is_some_and(|offset| offset < origin.size)
        })
    };
    // Only in the default address space can no object be at null.
    let is_taken = |lane: &Scalar| is_inside(lane) || space == 0 && lane.greatest().is_zero();
    let is_label = |lane: &Scalar| lane.label().is_some_and(|label| label.from.is_none());
    let is_hidden = |lane: &Scalar| is_inside(lane) && lane.exact().is_none() || is_label(lane);
    integer::compare(predicate, flags, a, b, is_hidden(a) && is_taken(b) || is_hidden(b) && is_taken(a))
}

pub fn cast_space(memory: &Memory, pointer: &Scalar, from: u32, to: u32, width: u32) -> Result<Scalar, Stop> {
    let (source, target) = (memory.view(from), memory.view(to));
    if source.host != target.host {
        return Err(Stop::unknown(&format!("addrspacecast from {from} to {to}")));
    }
    let moved = |address: u64| address.wrapping_add(source.base).wrapping_sub(target.base);
    let Some(address) = revealed(pointer).exact().and_then(ToPrimitive::to_u64) else {
        return Ok(Scalar::any(width).poison_if(pointer.poison));
    };
    let result = Scalar::new(width, moved(address));
    Ok(match pointer.origin() {
        Some(origin) => Origin { start: moved(origin.start), ..origin }.attach(result),
        None if address == source.null => Scalar::new(width, target.null),
        None => result,
    })
}

impl Program<'_> {
    /// The pointer that lies so many bytes further on, and may reach the same object.
    pub fn displaced(&self, memory: &Memory, space: u32, pointer: &Scalar, bytes: i64) -> Scalar {
        let offset = Scalar::wrapping(pointer.width, &bytes.into());
        let address = integer::arithmetic(Flags::default(), &revealed(pointer), &offset, |a, b| a + b);
        match memory.origin_of(space, pointer) {
            Some(origin) => origin.attach(address),
            None => address.poison_if(pointer.poison),
        }
    }

    /// One lane of `getelementptr`.
    pub(super) fn element_pointer(
        &self,
        memory: &Memory,
        flags: Flags,
        source: TypeId,
        space: u32,
        operands: &[Scalar],
    ) -> Scalar {
        let (base, types, width) = (&operands[0], &self.module.types, operands[0].width);
        if let [_, index] = operands
            && self.layout.alloc_size(types, source) == 1
            && let Some(label) = labels::arithmetic(BinaryOp::Add, base, index)
        {
            return label;
        }
        let origin = memory.origin_of(space, base);
        let is_within = |address: &Scalar| origin.and_then(|origin| origin.offset(address)).is_some();
        let signed_wrap = if flags.has(Flags::INBOUNDS) { Flags::NSW.0 } else { 0 };
        let (unsigned_wrap, mut address) = (Flags(flags.0 & Flags::NUW.0), revealed(base));
        let mut walk = IndexWalk::new(self.layout, types, source);
        for index in &operands[1..] {
            let offset = match walk.step(|| index.bits.to_u64()) {
                IndexStep::Field(start) => Scalar::new(width, start),
                IndexStep::Stride(stride) => {
                    let no_wrap = Flags(signed_wrap | unsigned_wrap.0);
                    let index = if index.width > width {
                        integer::truncate(no_wrap, index, width)
                    } else {
                        index.resized(width, true)
                    };
                    integer::arithmetic(no_wrap, &index, &Scalar::new(width, stride), |a, b| a * b)
                        .poison_if(index.poison)
                }
            };
            let next = integer::arithmetic(unsigned_wrap, &address, &offset, |a, b| a + b);
            let stays =
                offset.greatest().is_zero() || next.exact().is_some() && is_within(&address) && is_within(&next);
            address = next.poison_if(address.poison || offset.poison || flags.has(Flags::INBOUNDS) && !stays);
        }
        match origin {
            Some(origin) if address.exact().is_some() => origin.attach(address),
            Some(Origin { hidden: Some(_), .. }) => Scalar::any(width).poison_if(address.poison),
            _ => address,
        }
    }
}
