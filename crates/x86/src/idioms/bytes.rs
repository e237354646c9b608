//! Integers that are put together from bytes: of one value in another order, or of neighbouring loads.

use crate::address::{Place, place_of};
use crate::subtarget::Builder;
use whyasm_codegen::graph::{Access, op};
use whyasm_rules::{NodeId, Ty};

/// Eight bytes in a chain, each widened and shifted.
const MAX_DEPTH: u32 = 11;

/// For each byte, the value and the byte of it that it is. It is absent where it is zero.
type Bytes = [Option<(NodeId, u32)>; 8];

fn bytes(cx: &Builder, id: NodeId, depth: u32) -> Option<Bytes> {
    let (node, count) = (&cx.graph[id], cx.graph[id].ty.bytes() as usize);
    (node.ty.bits.is_multiple_of(8) && count <= 8 && !node.ty.is_vector()).then_some(())?;
    let each = |byte: &dyn Fn(usize) -> _| std::array::from_fn(|at| if at < count { byte(at) } else { None });
    let inner = |at: usize| bytes(cx, node.operands[at], depth + 1);
    let number = node.operands.get(1).and_then(|&operand| cx.graph.constant(operand));
    let distance = number.filter(|bits| bits % 8 == 0 && (0..64).contains(bits)).map(|bits| bits as usize / 8);
    match (node.op, distance) {
        _ if depth == MAX_DEPTH => None,
        (op::OR, _) if depth == 0 || cx.is_used_once(id) => {
            let (left, right) = (inner(0)?, inner(1)?);
            (0..8).all(|at| left[at].is_none() || right[at].is_none()).then(|| each(&|at| left[at].or(right[at])))
        }
        (op::SHL, Some(by)) => inner(0).map(|inner| each(&|at| inner[at.checked_sub(by)?])),
        (op::LSHR, Some(by)) => inner(0).map(|inner| each(&|at| *inner.get(at + by)?)),
        (op::AND, _)
            if let Some(mask) = number.map(i64::to_le_bytes).filter(|it| it.iter().all(|it| [0, 255].contains(it))) =>
        {
            inner(0).map(|inner| each(&|at| inner[at].filter(|_| mask[at] != 0)))
        }
        (op::ZEXT, _) => inner(0),
        (op::BSWAP, _) => inner(0).map(|inner| each(&|at| inner[count - 1 - at])),
        _ => Some(each(&|at| Some((id, at as u32)))),
    }
}

/// The turn, in bytes to the left, that makes this `or` of a value with its bytes reversed.
pub fn reversal(cx: &Builder, id: NodeId) -> Option<(NodeId, u32)> {
    let (ty, bytes) = (cx.graph[id].ty, bytes(cx, id, 0)?);
    let (count, (source, first)) = (ty.bytes(), bytes[0]?);
    let is_reversed = (0..count).all(|at| bytes[at as usize] == Some((source, (first + count - at) % count)));
    (is_reversed && count >= 4 && cx.graph[source].ty == ty).then_some((source, (first + 1) % count))
}

pub fn reversed(cx: &mut Builder, id: NodeId) -> NodeId {
    let ty = cx.graph[id].ty;
    let Some((source, turn)) = reversal(cx, id) else { return cx.misuse(ty, "a reversal of what is not one".into()) };
    let swapped = cx.as_part(|| format!("{source} with its bytes reversed"), |cx| cx.cast(op::BSWAP, ty, source));
    cx.binary_with(op::ROTL, swapped, (8 * turn).into())
}

/// The load that starts the bytes which this `or` holds, their type, and whether it holds them in reverse.
pub fn wide_load(cx: &Builder, id: NodeId) -> Option<(NodeId, Ty, bool)> {
    let bytes = bytes(cx, id, 0)?;
    let count = bytes.iter().take_while(|byte| byte.is_some()).count();
    (count > 1 && count.is_power_of_two() && bytes[count..].iter().all(Option::is_none)).then_some(())?;
    let place = |at: usize| {
        let (load, within) = bytes[at].filter(|&(load, _)| cx.graph[load].op == op::LOAD && cx.is_used_once(load))?;
        place_of(&cx.graph, load).map(|place| Place { start: place.start.wrapping_add(within.into()), ..place })
    };
    let run = |is_reversed: bool| {
        let nth = |at: usize| if is_reversed { count - 1 - at } else { at };
        let (first, (load, within)) = (place(nth(0))?, bytes[nth(0)]?);
        let follows = |at: usize| place(nth(at)) == Some(Place { start: first.start.wrapping_add(at as i64), ..first });
        let is_wider = within == 0 && cx.graph[load].ty.bytes() < count as u32;
        (is_wider && (1..count).all(follows)).then_some((load, Ty::int(8 * count as u32), is_reversed))
    };
    run(false).or_else(|| run(true))
}

pub fn loaded_at_once(cx: &mut Builder, id: NodeId) -> NodeId {
    let ty = cx.graph[id].ty;
    let Some((first, whole, is_reversed)) = wide_load(cx, id) else {
        return cx.misuse(ty, "one load of what are not neighbouring bytes".into());
    };
    let first = cx.graph[first].clone();
    let load =
        |cx: &mut Builder| cx.load(whole, Access::unpack(first.payload), first.operands[0], first.operands[1], 0);
    let loaded = cx.as_part(|| format!("the {}-byte word", whole.bytes()), load);
    let ordered = if is_reversed { cx.cast(op::BSWAP, whole, loaded) } else { loaded };
    cx.cast(op::ZEXT, ty, ordered)
}

/// Of two stores of one size, one straight after the other, the one whose bytes come just before the other's.
pub fn lower_store(cx: &Builder, [first, second]: [NodeId; 2]) -> Option<[NodeId; 2]> {
    let size = cx.graph[*cx.graph[first].operands.get(2)?].ty.bytes().into();
    let follows = |&[low, high]: &[NodeId; 2]| {
        let places = place_of(&cx.graph, low).zip(place_of(&cx.graph, high));
        places.is_some_and(|(low, high)| {
            (low.base, low.space, low.start.wrapping_add(size)) == (high.base, high.space, high.start)
        })
    };
    [[first, second], [second, first]].into_iter().find(follows)
}

/// One store in the place of two such, of constants.
pub fn stored_at_once(cx: &mut Builder, stores: [NodeId; 2]) -> NodeId {
    let value = |store: NodeId| *cx.graph[store].operands.last().unwrap_or(&store);
    let numbers = lower_store(cx, stores)
        .and_then(|[low, high]| Some((low, cx.graph.constant(value(low))?, cx.graph.constant(value(high))?)));
    let Some((low, low_bits, high_bits)) = numbers else {
        return cx.misuse(Ty::MEMORY, "one store of what are not two constants".into());
    };
    let (bits, node) = (cx.graph[value(low)].ty.bits, cx.graph[low].clone());
    let both = match bits < cx.pointer_type().bits {
        true => cx.int(Ty::int(2 * bits), high_bits << bits | low_bits & !(-1 << bits)),
        false => cx.ints(Ty::int(bits).with_lanes(2), [low_bits, high_bits]),
    };
    let memory = cx.graph[stores[0]].operands[0];
    let purpose = || {
        format!(
            "Stores {low_bits} and {high_bits}, of {bits} bits each, which the IR stores one after the other to neighbouring places."
        )
    };
    cx.for_purpose(purpose, |cx| cx.store(both, Access::unpack(node.payload), memory, node.operands[1], 0))
}
