//! Follows each lane of a rule's result back to the values that went in.

use crate::graph::op;
use crate::view::View;
use whyasm_rules::NodeId;
use whyasm_rules::picture::{Lane, LaneRow, Lanes, Picture};

const MAX_ROWS: usize = 10;
const MAX_BYTES: u32 = 64;

/// Where a byte of a vector comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MovedByte {
    Unread,
    Zero,
    Of(NodeId, u32),
}

/// A value, with its bytes if it only moves those of others.
type Step = (NodeId, Option<Vec<MovedByte>>);

/// The result's steps where they only move lanes, or else what the subject asked for if it is a shuffle.
pub(super) fn lanes(cx: View, subject: NodeId, result: NodeId) -> Option<Picture> {
    let ty = cx.graph[subject].ty;
    if !ty.is_vector() || ty.bytes() > MAX_BYTES || ty.bits < 8 || !ty.bits.is_power_of_two() {
        return None;
    }
    let result = behind_casts(cx, result);
    let asked = (cx.graph[subject].op == op::SHUFFLE).then_some(subject);
    let last =
        Some(result).filter(|&result| cx.graph[result].op != op::BUILD && moved(cx, result).is_some()).or(asked)?;
    let mut steps = Vec::new();
    collect(cx, last, subject, &mut steps, 0);
    let is_whole = |size: &u32| steps.iter().flat_map(|(_, bytes)| bytes).all(|bytes| moves_whole(bytes, *size));
    let size = std::iter::successors(Some(ty.bits / 8), |size| (*size > 1).then_some(size / 2)).find(is_whole)?;

    let (mut rows, mut letters) = (Vec::<LaneRow>::new(), 'a'..);
    for (id, bytes) in &steps {
        let (node, name) = (&cx.graph[*id], cx.name_of(*id));
        let count = (node.ty.bytes().min(MAX_BYTES) / size).max(1);
        let named = |text: String| Lane { text, from: None };
        let copied = |byte: &MovedByte| match *byte {
            MovedByte::Unread => Lane::default(),
            MovedByte::Zero => named("0".to_owned()),
            MovedByte::Of(source, at) => {
                let row = steps.iter().position(|step| step.0 == source).unwrap_or(0);
                let lane = rows.get(row).and_then(|row| row.lanes.get((at / size) as usize));
                lane.map(|lane| Lane { text: lane.text.clone(), from: Some((row as u32, at / size)) })
                    .unwrap_or_default()
            }
        };
        let operation = || cx.vocabulary().op(node.op).name.split('.').next().unwrap_or_default().to_ascii_lowercase();
        let scalar =
            |&lane: &NodeId| if cx.graph.is_undefined(lane) { Lane::default() } else { named(cx.name_of(lane)) };
        let (label, lanes) = match bytes {
            Some(bytes) => (operation(), bytes.iter().step_by(size as usize).map(copied).collect()),
            None if node.op == op::BUILD && node.ty.bits == 8 * size => {
                (cx.written_name(*id).map_or_else(operation, str::to_owned), node.operands.iter().map(scalar).collect())
            }
            None if count == 1 => (String::new(), vec![named(name)]),
            None => {
                let letter = letters.next().unwrap_or('z');
                (name, (0..count).map(|lane| named(format!("{letter}{lane}"))).collect())
            }
        };
        rows.push(LaneRow { label, lanes });
    }
    Some(Picture::Lanes(Lanes { lane_bits: 8 * size, rows }))
}

fn behind_casts(cx: View, mut id: NodeId) -> NodeId {
    while matches!(cx.graph[id].op, op::BITCAST | op::VIEW) {
        id = cx.graph[id].operands[0];
    }
    id
}

fn moved(cx: View, id: NodeId) -> Option<Vec<MovedByte>> {
    let ty = cx.graph[id].ty;
    let size = Some(ty.bits / 8).filter(|&size| size > 0 && ty.is_vector() && ty.bytes() <= MAX_BYTES)?;
    let generic = |at: u32| {
        let lane = cx.graph.moved_lane(id, (at / size).min(ty.lanes() - 1))?;
        Some(lane.map_or(MovedByte::Unread, |(source, lane)| MovedByte::Of(source, lane * size + at % size)))
    };
    let bytes = if op::is_instruction(cx.graph[id].op) {
        cx.target.moved_bytes(cx.graph, id)?
    } else {
        (0..ty.bytes()).map(generic).collect::<Option<_>>()?
    };
    let settled = |byte| match byte {
        MovedByte::Of(source, at) => match behind_casts(cx, source) {
            source if cx.graph.is_undefined(source) => MovedByte::Unread,
            source if cx.graph.constant(source) == Some(0) => MovedByte::Zero,
            source => MovedByte::Of(source, at),
        },
        other => other,
    };
    Some(bytes.into_iter().map(settled).collect())
}

/// Lists a value after those that it takes lanes from. What is older than the subject is an input.
fn collect(cx: View, id: NodeId, subject: NodeId, steps: &mut Vec<Step>, depth: usize) {
    if steps.iter().any(|step| step.0 == id) {
        return;
    }
    let is_open = depth == 0 || id > subject && depth + steps.len() < MAX_ROWS;
    let bytes = moved(cx, id).filter(|_| is_open);
    for &byte in bytes.iter().flatten() {
        if let MovedByte::Of(source, _) = byte {
            collect(cx, source, subject, steps, depth + 1);
        }
    }
    steps.push((id, bytes));
}

fn moves_whole(bytes: &[MovedByte], size: u32) -> bool {
    let follows = |lane: &[MovedByte]| match lane[0] {
        MovedByte::Of(source, at) => {
            at % size == 0 && lane.iter().zip(at..).all(|(&byte, at)| byte == MovedByte::Of(source, at))
        }
        first => lane.iter().all(|&byte| byte == first),
    };
    bytes.chunks(size as usize).all(follows)
}
