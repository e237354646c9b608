//! A processor that starts each instruction when it can. The slowest of three things sets its pace.

use crate::chains::{self, Chain};
use crate::dependence::Graph;
use crate::timeline::timeline;
use crate::words::{counted, rounded};
use crate::{Bound, Limit, Stretch, ports};

/// A chain is named by so many of its instructions.
const MAX_NAMED: usize = 5;

pub(crate) fn estimate(mut stretch: Stretch, graph: &Graph, width: u32, window: u32) -> Stretch {
    let chain = if graph.is_loop { chains::carried(graph) } else { chains::critical_path(graph, width) };
    let levels = ports::levels(graph.operations, graph.model.ports);
    let bound = |limit, cycles, cause| Bound { limit, cycles: rounded(cycles), cause };
    if let Some(chain) = &chain {
        chain.links.iter().for_each(|&link| stretch.mark(link));
        chain.first.into_iter().for_each(|step| stretch.steps[step].is_critical = true);
        stretch.bounds.push(bound(Limit::Chain, chain.cycles(), describe(chain, graph)));
    }
    if let Some(level) = levels.first() {
        let name = ports::named(level.ports, graph.model.ports, "and");
        let count: u32 = ports::members(level.ports).map(|port| graph.model.ports[port].count).sum();
        let sharing = if count > 1 { format!(", {count} at a time") } else { String::new() };
        let cause = format!("{name}: {} of work{sharing}", counted(level.work, "cycle"));
        stretch.bounds.push(bound(Limit::Ports, level.cycles, cause));
    }
    let micro_ops: u32 = graph.operations.iter().map(|operation| operation.micro_ops).sum();
    let cause = format!("the front end: {}, {width} a cycle", counted(micro_ops, "micro-operation"));
    stretch.bounds.push(bound(Limit::FrontEnd, f64::from(micro_ops) / f64::from(width), cause));

    stretch.bounds.sort_by(|one, other| other.cycles.total_cmp(&one.cycles));
    let Bound { limit, cycles, cause } = stretch.bounds[0].clone();
    let pressure = ports::pressure(&levels, graph.model.ports);
    Stretch { limit, cycles, cause, pressure, timeline: timeline(graph, width, window), ..stretch }
}

/// "the chain through xmm0: vaddss 4 → vmulss 4"
fn describe(chain: &Chain, graph: &Graph) -> String {
    let part = |(step, cycles): (usize, i64)| format!("{} {cycles}", graph.operations[step].mnemonic);
    let mut parts: Vec<_> = chain.parts(graph).filter(|part| part.1 != 0).map(part).collect();
    if parts.len() > MAX_NAMED {
        let hidden = parts.len() - (MAX_NAMED - 1);
        parts.splice(MAX_NAMED - 2..parts.len() - 1, [format!("{hidden} more")]);
    }
    let parts = if parts.is_empty() { "nothing waits".to_owned() } else { parts.join(" → ") };
    let Some(&(step, input)) = chain.links.first().filter(|_| graph.is_loop) else {
        let wait = format!(", after {} for the front end to reach it", counted(chain.start, "cycle"));
        return format!("the critical path: {parts}{}", if chain.start > 0 { &wait } else { "" });
    };
    let span = if chain.iterations > 1 { format!(", over {} iterations", chain.iterations) } else { String::new() };
    format!("the chain carried through {}: {parts}{span}", graph.name_of(graph.edges[step][input].register))
}
