//! Does the copies for a loop's next round ahead of its last jump, so that this can go straight back.

use crate::moves::{is_copy, touched};
use crate::subtarget::Context;
use crate::table::{FLAGS, isa, op_of, row_of};
use whyasm_codegen::allocated::{Liveness, Touched};
use whyasm_codegen::mir::{Function, RegSet};
use whyasm_rules::pass_rules;

pass_rules! {
    EARLY = optional Finish "x86.loop.copies-first" "The copies for a loop's next round come before its test, if the way out needs nothing that they overwrite. That saves a jump in each round.";
}

pub fn run(cx: &mut Context, function: &mut Function) {
    let mut liveness = None;
    for number in 0..function.blocks.len() {
        let block = &function.blocks[number];
        let ([first, second], Some(isa::J)) = (&block.successors[..], block.insts.last().and_then(op_of)) else {
            continue;
        };
        let is_way_back = |&[way, _]: &[usize; 2]| {
            let way = &function.blocks[way];
            let goes_back = matches!(&way.successors[..], [only] if only.block as usize <= number);
            goes_back && way.source.is_none() && !way.insts.is_empty() && way.insts.iter().all(is_copy)
        };
        let ways = [[first, second], [second, first]].map(|edges| edges.map(|edge| edge.block as usize));
        let Some([back, out]) = ways.into_iter().find(is_way_back) else { continue };
        let copies = &function.blocks[back].insts;
        let all = |part: fn(Touched) -> RegSet| copies.iter().fold(RegSet::EMPTY, |all, it| all | part(touched(it)));
        let (reads, writes) = (all(|it| it.reads), all(|it| it.writes));
        let needed = liveness.get_or_insert_with(|| Liveness::by(function, touched)).before(out) & writes;
        let attempt = (cx.attempt_on(&EARLY, copies[0].origin))
            .guard("the way out needs nothing that they overwrite", needed.is_empty(), || match needed.units().next() {
                Some(reg) => format!("it reads {}", crate::registers::name(reg, cx.target.features.word_bytes())),
                None => "it does not".to_owned(),
            })
            .remarking(|| "It comes before the loop's last jump, which can then go straight back.".to_owned());
        if cx.decide(attempt).is_none() {
            continue;
        }
        // The processor fuses a jump with the comparison just before it.
        let jump = block.insts.len() - 1;
        let may_pass = |&at: &usize| {
            let own = touched(&block.insts[at]);
            row_of(&block.insts[at]).is_some_and(|row| row.has(FLAGS))
                && (own.writes & (reads | writes) | own.reads & writes).is_empty()
        };
        let at = jump.checked_sub(1).filter(may_pass).unwrap_or(jump);
        let copies = std::mem::take(&mut function.blocks[back].insts);
        function.blocks[number].insts.splice(at..at, copies);
    }
}
