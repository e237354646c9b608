//! How busy each port is when the work is spread as evenly as it can be.

use crate::joined;
use crate::words::rounded;
use crate::{Demand, Operation, Port, Ports, Pressure};

/// Ports that are all busy for the same time.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub ports: Ports,
    /// The cycles of work that no other port can take.
    pub work: u32,
    pub cycles: f64,
}

pub(crate) fn members(ports: Ports) -> impl Iterator<Item = usize> {
    (0..Ports::BITS as usize).filter(move |index| ports >> index & 1 == 1)
}

/// The busiest first. The set with the most work for its size gets nothing else, and the rest is spread likewise.
pub(crate) fn levels(operations: &[&Operation], ports: &[Port]) -> Vec<Level> {
    let mut demands: Vec<Demand> = Vec::new();
    for demand in operations.iter().flat_map(|operation| &operation.demands) {
        match demands.iter_mut().find(|known| known.ports == demand.ports) {
            Some(known) => known.cycles = known.cycles.saturating_add(demand.cycles),
            None => demands.push(*demand),
        }
    }
    std::iter::from_fn(|| {
        let level = |set: Ports| {
            let work = demands.iter().filter(|demand| demand.ports & !set == 0).map(|demand| demand.cycles).sum();
            let count: u32 = members(set).map(|port| ports[port].count).sum();
            Level { ports: set, work, cycles: f64::from(work) / f64::from(count) }
        };
        let is_busier = |one: &Level, other: &Level| one.cycles.total_cmp(&other.cycles);
        let busiest = unions(&demands).into_iter().map(level).max_by(is_busier)?;
        demands.iter_mut().for_each(|demand| demand.ports &= !busiest.ports);
        demands.retain(|demand| demand.ports != 0);
        Some(busiest)
    })
    .collect()
}

pub(crate) fn pressure(levels: &[Level], ports: &[Port]) -> Vec<Pressure> {
    let pressure = |(index, port): (usize, &Port)| Pressure {
        port: port.name.to_owned(),
        cycles: levels.iter().find(|level| level.ports >> index & 1 == 1).map_or(0.0, |level| rounded(level.cycles)),
    };
    ports.iter().enumerate().map(pressure).collect()
}

/// The demands' sets, and all that overlapping ones make together.
fn unions(demands: &[Demand]) -> Vec<Ports> {
    let (mut sets, mut done): (Vec<Ports>, _) = (demands.iter().map(|demand| demand.ports).collect(), 0);
    while let Some(&set) = sets.get(done) {
        for demand in demands.iter().filter(|demand| demand.ports & set != 0) {
            if !sets.contains(&(set | demand.ports)) {
                sets.push(set | demand.ports);
            }
        }
        done += 1;
    }
    sets
}

/// "ports 0 and 1", "port 0 or 1", "the divider".
pub(crate) fn named(set: Ports, ports: &[Port], word: &str) -> String {
    let names: Vec<_> = members(set).map(|port| ports[port].name).collect();
    let kind =
        names[0].rsplit_once(' ').filter(|name| names.len() > 1 && name.1.parse::<u8>().is_ok()).map(|name| name.0);
    let numbers = names.iter().map(|name| name.strip_prefix(kind?)?.strip_prefix(' ')).collect::<Option<Vec<_>>>();
    match kind.zip(numbers) {
        Some((kind, numbers)) => format!("{kind}{} {}", if word == "and" { "s" } else { "" }, joined(&numbers, word)),
        None => joined(&names, word),
    }
}

pub(crate) fn describe(demand: Demand, ports: &[Port]) -> String {
    let name = named(demand.ports, ports, "or");
    if demand.cycles > 1 { format!("{name} ×{}", demand.cycles) } else { name }
}
