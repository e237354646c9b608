//! Puts the instructions of each block into packets.

pub mod fill;
pub mod new_jump;
pub mod stalls;

use super::jumps::Distances;
use super::loops::title;
use crate::code::{Code, End, Item, Purpose};
use crate::subtarget::Context;
use crate::table::{ALONE, BRANCH};
use whyasm_codegen::allocated::Liveness;
use whyasm_codegen::layout::ir_block;
use whyasm_codegen::view::View;
use whyasm_rules::pass_rules;

pass_rules! {
    END = required Finish "hexagon.loop.end" "The last packet of a hardware loop is marked `:endloop0` or `:endloop1`, which takes no instruction.";
    IDLE_END = required Finish "hexagon.loop.nop" "A loop's end is a mark on its last packet, so a `nop` is added where no packet can carry that.";
}

pub fn run(cx: &mut Context, code: &mut Code) {
    let flow = (code.layout.len() > 1).then(|| (Liveness::of(code), Distances::of(code, cx.state.first_label)));
    for place in 0..code.layout.len() {
        let number = code.layout[place].block as usize;
        let mut items = std::mem::take(&mut code.blocks[number].insts);
        let loop_end = items.iter().position(|item| matches!(item.purpose, Purpose::EndLoop(_)));
        let mut rest = items.split_off(loop_end.unwrap_or(items.len())).into_iter();
        let mut packed = fill::run(cx, &mut items, &code.symbols);
        stalls::run(cx, &mut packed, &code.symbols);
        if let Some(end) = rest.next() {
            end_loop(cx, &mut packed, end, code, number);
            packed.extend(rest.map(|jump| Item { starts_packet: true, ends: Some(End::Packet), ..jump }));
        } else if let Some(((live, distances), last)) = flow.as_ref().zip(packed.last()) {
            let distance = distances.to_label(place, &last.instruction).unwrap_or(usize::MAX);
            new_jump::run(cx, &mut packed, live.after(code, number).word(), distance, &code.symbols);
        }
        code.blocks[number].insts = packed;
    }
}

/// Marks the last packet as the end of a loop. `end` is a `nop`, which stays only if that packet cannot be.
fn end_loop(cx: &mut Context, packed: &mut Vec<Item>, mut end: Item, code: &Code, block: usize) {
    let title =
        |view: View| title(view, code.blocks[block].successors.first().and_then(|it| ir_block(view, code, it.block)));
    let level = if let Purpose::EndLoop(number) = end.purpose { number % 2 } else { 0 };
    let start = packed.iter().rposition(|item| item.starts_packet).unwrap_or(0);
    let obstacle = packed[start..].iter().map(|item| item.instruction).find(|one| one.row.has(BRANCH | ALONE));
    if let Some(last) = packed.last_mut().filter(|_| obstacle.is_none()) {
        last.ends = Some(End::Loop(level));
        last.explain(cx, &END, |view, attempt| {
            attempt.noting(|| {
                format!("Its packet ends {}: `:endloop{level}` goes back while rounds are left.", title(view))
            })
        });
        return last.decisions.extend(end.decisions);
    }
    let reason = || match obstacle {
        Some(obstacle) => format!("the packet of `{}` may not end a loop", obstacle.text(&code.symbols)),
        None => "the loop's last block has no instruction".to_owned(),
    };
    let purpose = || {
        format!(
            "The mark `:endloop{level}` repeats {} while rounds are left. It needs a packet to stand on, and {}, so a `nop` carries it.",
            title(cx.view()),
            reason()
        )
    };
    end.decide(cx, cx.attempt(&IDLE_END).saying(reason).for_purpose(purpose));
    packed.push(Item { purpose: Purpose::Plain, starts_packet: true, ends: Some(End::Loop(level)), ..end });
}
