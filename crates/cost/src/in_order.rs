//! A processor on which an instruction, or a packet, that waits holds up all that follow.

use crate::chains::Link;
use crate::dependence::Graph;
use crate::timeline::{MAX_ITERATIONS, MAX_RUNS, shown_iterations};
use crate::words::counted;
use crate::{Bound, Engine, Limit, Packets, Run, Stretch, ports};

/// One pass over the path.
#[derive(Default)]
struct Round {
    runs: Vec<Run>,
    /// Each edge that held it up, and for how long.
    stalls: Vec<(Link, u32)>,
    /// When the next could start.
    end: u32,
}

fn run(graph: &Graph, iteration: u32, before: &Round) -> Round {
    let mut round = Round { end: before.end, ..Round::default() };
    for packet in graph.packets() {
        let links = packet.clone().flat_map(|step| (0..graph.edges[step].len()).map(move |input| (step, input)));
        let ready = |(step, input): Link| {
            let edge = Some(graph.edges[step][input]).filter(|edge| !edge.is_new)?;
            let maker = if edge.is_carried { &before.runs } else { &round.runs }.get(edge.from)?;
            Some((maker.starts.saturating_add(edge.delay.max(0) as u32), (step, input)))
        };
        let arrives = round.end;
        let stall = links.filter_map(ready).max().filter(|&(time, _)| time > arrives);
        let starts = stall.map_or(arrives, |(time, _)| time);
        round.stalls.extend(stall.map(|(_, link)| (link, starts - arrives)));
        for step in packet {
            let operation = graph.operations[step];
            let ends = starts.saturating_add(operation.latency);
            round.runs.push(Run { iteration, step, arrives, ready: starts, starts, ends });
            round.end = round.end.max(starts.saturating_add(1 + operation.pause));
        }
    }
    round
}

pub(crate) fn estimate(mut stretch: Stretch, graph: &Graph) -> Stretch {
    let (mut last, mut start) = (Round::default(), 0);
    let shown = shown_iterations(graph);
    for iteration in 0..if graph.is_loop { MAX_ITERATIONS } else { 1 } {
        (start, last) = (last.end, run(graph, iteration as u32, &last));
        stretch.timeline.extend(last.runs.iter().take(if iteration < shown { MAX_RUNS } else { 0 }));
    }
    last.stalls.iter().for_each(|&(link, _)| stretch.mark(link));
    let (cycles, stalls) = (last.end - start, last.stalls.iter().map(|stall| stall.1).sum::<u32>());
    let (count, has_packets) = (graph.packets().len() as u32, graph.model.engine == Engine::Packets);

    let issue = format!("issuing {}, one a cycle", counted(count, if has_packets { "packet" } else { "instruction" }));
    stretch.bounds.push(Bound { limit: Limit::FrontEnd, cycles: (cycles - stalls).into(), cause: issue });
    if let Some(&((step, input), longest)) = last.stalls.iter().rev().max_by_key(|stall| stall.1) {
        let [reader, maker] = [step, graph.edges[step][input].from].map(|step| graph.operations[step]);
        let share = if last.stalls.len() > 1 { format!(", the longest {longest}") } else { String::new() };
        let cause = format!(
            "{} of stalls{share}, where `{}` waits for `{}`",
            counted(stalls, "cycle"),
            reader.mnemonic,
            maker.mnemonic
        );
        stretch.bounds.push(Bound { limit: Limit::Chain, cycles: stalls.into(), cause });
    }
    let cause = stretch.bounds.iter().map(|bound| &bound.cause[..]).collect::<Vec<_>>().join(", and ");
    let limit = if stalls > cycles - stalls { Limit::Chain } else { Limit::FrontEnd };

    let levels = ports::levels(graph.operations, graph.model.ports);
    let packets = has_packets.then(|| Packets {
        count,
        bytes: graph.operations.iter().map(|operation| operation.bytes).sum(),
        slots_used: graph.operations.iter().map(|operation| operation.micro_ops).sum(),
        slots: count * graph.model.ports.len() as u32,
        stalls,
    });
    let pressure = ports::pressure(&levels, graph.model.ports);
    Stretch { cycles: cycles.into(), limit, cause, packets, pressure, ..stretch }
}
