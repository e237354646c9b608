//! Turns `costs.table` and `ports.table` into Rust, and finds the latency of each row of `instructions.table`.

use std::collections::BTreeMap;
use whyasm_tables::{Entry, Sheet, list, optional};

const MODELS: [&str; 3] = ["skylake", "znver3", "bdver2"];

/// Rows that print no instruction of their own.
const NO_INSTRUCTIONS: [&str; 10] =
    ["choose", "address", "end", "cfi", "data16", "rex64", "unwind", "landing", "label", "align"];

struct Figures {
    latency: u16,
    rust: String,
}

pub struct Costs {
    ports: Vec<String>,
    classes: Vec<Vec<Option<Figures>>>,
    /// Each with the index of its class.
    forms: BTreeMap<String, usize>,
}

fn number(word: &str) -> Result<u16, String> {
    word.parse().map_err(|_| format!("`{word}` is no number"))
}

/// `words` are those of the model's ports.
fn figures(cell: &[&str], words: &[&str]) -> Result<Option<Figures>, String> {
    let [micro_ops, latencies, demands @ ..] = cell else { return Ok(None) };
    let (whole, from_register) = latencies.split_once('/').unwrap_or((latencies, latencies));
    let (micro_ops, latency) = (number(micro_ops)?, number(whole)?);
    let demand = |demand: &&str| {
        let (set, cycles) = demand.split_once('*').unwrap_or((demand, "1"));
        let bit = |word| words.iter().position(|known| *known == word).map(|index| 1u32 << index);
        let ports = set.split('/').map(bit).sum::<Option<u32>>().ok_or(format!("`{set}` names no ports"))?;
        Ok(format!("Demand {{ ports: {ports}, cycles: {} }}", number(cycles)?))
    };
    let demands = list(demands.iter().map(demand).collect::<Result<Vec<_>, String>>()?);
    let slack = latency.saturating_sub(number(from_register)?);
    let rust = format!("Figures {{ micro_ops: {micro_ops}, latency: {latency}, slack: {slack}, demands: {demands} }}");
    Ok(Some(Figures { latency, rust }))
}

impl Costs {
    pub fn read() -> Result<Self, String> {
        let sheet = Sheet::open("ports.table")?;
        let ports = sheet.each(|line| {
            let rust = format!("Port {{ name: {:?}, count: {} }}", line.cell("name")?, number(line.cell("count")?)?);
            Ok((line.cell("model")?, line.cell("word")?, rust))
        })?;
        let of = |model| ports.iter().filter(move |port| port.0 == model);
        let mut costs = Self {
            ports: MODELS.map(|model| list(of(model).map(|port| &port.2))).into(),
            classes: Vec::new(),
            forms: BTreeMap::new(),
        };
        Sheet::open("costs.table")?.each(|line| {
            let read = |model| figures(&line.words(model)?, &of(model).map(|port| port.1).collect::<Vec<_>>());
            costs.forms.extend(line.words("forms")?.into_iter().map(|form| (form.to_owned(), costs.classes.len())));
            costs.classes.push(MODELS.into_iter().map(read).collect::<Result<_, _>>()?);
            Ok(())
        })?;
        Ok(costs)
    }

    pub fn rust(&self) -> String {
        let class = |class: &Vec<Option<Figures>>| {
            list(class.iter().map(|figures| optional(figures.as_ref().map(|figures| &figures.rust))))[1..].to_owned()
        };
        format!(
            "static PORTS: &[&[Port]] = {};\nstatic CLASSES: &[[Option<Figures>; 3]] = {};\n\
             static FORMS: &[(&str, u16)] = {};",
            list(&self.ports),
            list(self.classes.iter().map(class)),
            list(self.forms.iter().map(|(form, class)| format!("({form:?}, {class})")))
        )
    }

    /// For each model, the latency at 32 or 128 bits and at 64 or 256, in the form that has the least to do with
    /// memory. A model that lacks the instruction takes another's figure.
    pub fn latencies(&self, entry: &Entry, name: &str, intel: Option<&str>) -> Result<[[u8; 2]; 3], String> {
        let spelling = name.split('.').next().unwrap_or(name);
        let mnemonic = match intel.unwrap_or(spelling) {
            "movabs" => "mov".to_owned(),
            other => other.replace('%', if other.ends_with('%') { "e" } else { "" }),
        };
        let is_own = |form: &&String| {
            form.split(':').next().is_some_and(|own| [own, own.trim_start_matches('v')].contains(&&*mnemonic))
        };
        let own: Vec<_> = self.forms.keys().filter(is_own).collect();
        if own.is_empty() && !self.forms.is_empty() && !NO_INSTRUCTIONS.contains(&spelling) {
            return Err(format!("`costs.table` has no form of `{mnemonic}`"));
        }
        let sides = entry.sides()?;
        let class =
            |is_wide| own.iter().max_by_key(|form| likeness(form, entry, &sides, is_wide)).map(|&it| self.forms[it]);
        let latency = |model: usize, is_wide| {
            let figures = &self.classes[class(is_wide)?];
            Some(figures[model].as_ref().or(figures.iter().flatten().next())?.latency.min(255) as u8)
        };
        Ok([0, 1, 2].map(|model| [false, true].map(|is_wide| latency(model, is_wide).unwrap_or(0))))
    }
}

/// How well a form fits a row, by the tests that matter most first.
fn likeness(form: &str, entry: &Entry, [results, sources]: &[Vec<&str>; 2], is_wide: bool) -> [bool; 8] {
    let words: Vec<_> = form.split([':', ',']).skip(1).collect();
    let (has, first) = (|wanted: &str| words.iter().any(|word| word.starts_with(wanted)), words[0]);
    let takes_number = sources.iter().any(|source| *source == "#" || source.contains("+i"));
    [
        has(if form.starts_with("lea:") { "scaled" } else { "m" }) == sources.contains(&"m"),
        has("same") == entry.has("idiom"),
        first.starts_with('m') == (results[0] == "state" && sources.contains(&"m")),
        first.starts_with(['x', 'y']) == results[0].starts_with(['x', 'v']),
        (words.len() == 1) == (results[0] == "rax"),
        has("i") == takes_number,
        has("y") == is_wide,
        has(if is_wide { "r64" } else { "r32" }) && !has("r16") && !has("r8"),
    ]
}
