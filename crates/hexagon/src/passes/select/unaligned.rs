//! Loads and stores in pieces no larger than their alignment.

use super::address::known_alignment;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Access, op};
use whyasm_rules::{NodeId, Ty};

/// The width of a piece, if the access is of this kind and has several.
fn piece_bits(cx: &Builder, access: NodeId, kind: whyasm_rules::Op, ty: Ty) -> Option<u32> {
    let bits = 8 * known_alignment(cx, access).min(8) as u32;
    (cx.graph[access].op == kind && matches!(ty.size(), 16 | 32 | 64) && bits < ty.size()).then_some(bits)
}

/// Names `bits` of a value, from bit `at` on.
fn bytes_of(value: NodeId, at: u32, bits: u32) -> String {
    match bits {
        8 => format!("byte {} of {value}", at / 8),
        _ => format!("bytes {} to {} of {value}", at / 8, (at + bits) / 8 - 1),
    }
}

pub fn load(cx: &mut Builder, load: NodeId) -> NodeId {
    let ty = cx.graph[load].ty;
    let Some(bits) = piece_bits(cx, load, op::LOAD, ty) else {
        return cx.misuse(ty, "pieces of what is not an unaligned load".into());
    };
    let mut word = |first: u32| {
        let mut pieces: Vec<NodeId> = (0..ty.size().min(32) / bits)
            .map(|index| {
                let at = first + index * bits;
                let piece =
                    cx.as_part(|| bytes_of(load, at, bits), |cx| cx.load_part(load, Ty::int(bits), (at / 8).into()));
                cx.as_part(|| bytes_of(load, at, bits), |cx| cx.cast(op::ZEXT, Ty::int(32), piece))
            })
            .collect();
        // Neighbours are joined first, so that the halves can be made side by side.
        let mut width = bits;
        while pieces.len() > 1 {
            let join = |(pair, index): (&[NodeId], u32)| {
                let at = first + 2 * width * index;
                let role = || format!("{}, moved up by {width} bits", bytes_of(load, at + width, width));
                let raised = cx.as_part(role, |cx| cx.binary_with(op::SHL, pair[1], width.into()));
                cx.as_part(|| bytes_of(load, at, 2 * width), |cx| cx.binary(op::OR, pair[0], raised))
            };
            pieces = pieces.chunks(2).zip(0..).map(join).collect();
            width *= 2;
        }
        pieces[0]
    };
    let (low, high) = (word(0), (ty.size() == 64).then(|| word(32)));
    let whole = match high {
        Some(high) => cx.make(op::PAIR, Ty::int(64), 0, &[low, high]),
        None => cx.cast(op::TRUNC, Ty::int(ty.size()), low),
    };
    cx.cast(op::BITCAST, ty, whole)
}

pub fn store(cx: &mut Builder, store: NodeId) -> NodeId {
    let node = cx.graph[store].clone();
    let found =
        node.operands.last().and_then(|&value| Some((value, piece_bits(cx, store, op::STORE, cx.graph[value].ty)?)));
    let Some((value, bits)) = found else {
        return cx.misuse(node.ty, "pieces of what is not an unaligned store".into());
    };
    let size = cx.graph[value].ty.size();
    let whole = cx.cast(op::BITCAST, Ty::int(size), value);
    let access = Access { align: (bits / 8).into(), ..Access::unpack(node.payload) };
    (0..size).step_by(bits as usize).fold(node.operands[0], |memory, at| {
        let word = if size == 64 { cx.half_of(whole, at / 32) } else { cx.cast(op::ANYEXT, Ty::int(32), whole) };
        let role = || format!("{}, moved down to be stored", bytes_of(value, at, bits));
        let shifted =
            cx.as_part(role, |cx| if at % 32 == 0 { word } else { cx.binary_with(op::LSHR, word, (at % 32).into()) });
        let piece = cx.cast(op::TRUNC, Ty::int(bits), shifted);
        cx.as_part(
            || bytes_of(value, at, bits),
            |cx| cx.store(piece, access, memory, node.operands[1], (at / 8).into()),
        )
    })
}
