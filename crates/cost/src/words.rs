//! The estimates as sentences.

use crate::{FunctionCost, Resources, Stretch, Timing, Wait, joined};
use std::fmt;

/// To hundredths, which is finer than any figure here deserves.
pub(crate) fn rounded(cycles: f64) -> f64 {
    (cycles * 100.0).round() / 100.0
}

/// "1 packet", "2 packets"
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub fn cycles(count: f64) -> String {
    counted(rounded(count), "cycle")
}

impl Stretch {
    /// All that is known of it, but its name.
    pub fn sentence(&self, model: &str) -> String {
        // Programs read "N cycles", so one is written as a decimal.
        let figure = if self.cycles == 1.0 { "1.0 cycles".to_owned() } else { cycles(self.cycles) };
        let unit = if self.label.is_some() { " an iteration" } else { "" };
        let path = if self.has_other_paths { " by its longest path" } else { "" };
        let mut text = format!("{figure}{unit}{path}, estimated for {model}; limited by {}", self.cause);
        let chain = self.bounds.iter().skip(1).find(|bound| bound.limit == crate::Limit::Chain);
        if let Some(chain) = chain.filter(|chain| self.label.is_none() && !self.cause.contains(&chain.cause)) {
            text += &format!("; {} for {}", cycles(chain.cycles), chain.cause);
        }
        if let Some(packets) = self.packets {
            text += &format!("; {} bytes, {} of {} slots used", packets.bytes, packets.slots_used, packets.slots);
            text += if packets.stalls == 0 { ", no stalls" } else { "" };
        }
        if !self.omissions.is_empty() {
            text += &format!("; it leaves out {}", joined(&self.omissions, "and"));
        }
        text
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bytes = |count: Option<u64>, what: &str| match count {
            Some(0) => format!("no {what}"),
            Some(count) => format!("{count} bytes of {what}"),
            None => format!("{what} not stated"),
        };
        let registers = [counted(self.vgprs, "VGPR"), counted(self.sgprs, "SGPR")].join(", ");
        let memory = [bytes(self.lds_bytes, "LDS"), bytes(self.scratch_bytes, "scratch")].join(", ");
        let Self { occupancy, most_waves, cause, .. } = self;
        write!(f, "{registers}, {memory}; estimated occupancy {occupancy} of {most_waves}, {cause}")
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(latency) = self.latency else { return f.write_str("the model has no figures for it") };
        write!(f, "latency {latency}")?;
        if self.load_cycles > 0 {
            write!(f, " ({} to load, then {})", self.load_cycles, latency - self.load_cycles)?;
        }
        if self.micro_ops > 1 {
            write!(f, ", {} micro-operations", self.micro_ops)?;
        }
        if self.ports.is_empty() { Ok(()) } else { write!(f, "; {}", self.ports.join("; ")) }
    }
}

impl Wait {
    /// What it does, without its own name.
    pub fn sentence(&self, function: &FunctionCost) -> String {
        let work = if self.work == 0 { "nothing".to_owned() } else { counted(self.work, "instruction") };
        format!("waits for `{}`, with {work} between them", function.instructions[self.access].text)
    }
}

/// A line for its resources, for each loop or else for itself, and for each wait.
impl fmt::Display for FunctionCost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        self.refusal.iter().try_for_each(|reason| writeln!(f, "@{name}: no estimate: {reason}"))?;
        self.resources.iter().try_for_each(|resources| writeln!(f, "@{name}: {resources}"))?;
        for stretch in &self.stretches {
            let label = stretch.label.as_ref().map(|label| format!("loop {label}: ")).unwrap_or_default();
            writeln!(f, "@{name}: {label}{}", stretch.sentence(&self.model))?;
        }
        self.waits.iter().try_for_each(|wait| {
            let Timing { line, text, .. } = &self.instructions[wait.instruction];
            writeln!(f, "@{name}: line {}: `{text}` {}", line + 1, wait.sentence(self))
        })
    }
}
