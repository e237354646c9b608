//! Turns the tables into Rust.

mod costs;

use costs::Costs;
use std::collections::BTreeMap;
use whyasm_tables::{Entry, Row, Schema, Sheet, constant, generate, list, optional, variant};

const SCHEMA: Schema = Schema { columns: &[], keys: &["moves", "intel"] };

const PLACES: [(&str, &str); 20] = [
    ("r", "General"),
    ("s", "OwnSize"),
    ("r32", "General32"),
    ("v", "Vector"),
    ("x", "Xmm"),
    ("rax", "Implied(RAX)"),
    ("rdx", "Implied(RDX)"),
    ("rcx", "Implied(RCX)"),
    ("rbx", "Implied(RBX)"),
    ("rdi", "Implied(RDI)"),
    ("x0", "Implied(XMM0)"),
    ("x1", "Implied(XMM1)"),
    ("v0", "Pinned(XMM0)"),
    ("v1", "Pinned(XMM1)"),
    ("cl", "Cl"),
    ("xmm0", "BlendMask"),
    ("m", "Memory"),
    ("flags", "Flags"),
    ("state", "State"),
    ("part", "Part"),
];

const PAYLOADS: [(&str, &str); 2] = [("#", "Kind::Int"), ("cc", "Kind::Word(condition::FAMILY)")];

fn main() {
    let costs = Costs::read();
    let costs = || costs.as_ref().map_err(String::clone);
    generate("costs.rs", || Ok(costs()?.rust()));
    generate("rows.rs", || SCHEMA.rust(&[Sheet::open("instructions.table")?], |entry| rows(entry, costs()?)));
    generate("intrinsics.rs", intrinsics);
}

fn spec(word: &str, lane_bytes: u16) -> Result<String, String> {
    let (unknown, mut parts) = (|| format!("`{word}` is no operand"), word.split('+'));
    let written = parts.next().ok_or_else(unknown)?;
    let (_, place) = PLACES.iter().find(|known| known.0 == written.trim_end_matches('~')).ok_or_else(unknown)?;
    let (mut takes_immediate, mut memory) = (false, None);
    for part in parts {
        match part.strip_prefix('m') {
            None if part == "i" => takes_immediate = true,
            None => return Err(unknown()),
            Some("") => memory = Some("Reach::Whole".to_owned()),
            Some("@") => memory = Some(format!("Reach::Bytes({lane_bytes})")),
            Some(size) if let Some(part) = size.strip_prefix('/') => memory = Some(format!("Reach::Fraction({part})")),
            Some(size) => memory = Some(format!("Reach::Bytes({size})")),
        }
    }
    let (is_tied, memory) = (written.ends_with('~'), optional(memory));
    Ok(format!(
        "Spec {{ place: Place::{place}, is_tied: {is_tied}, takes_immediate: {takes_immediate}, memory: {memory} }}"
    ))
}

fn rows(entry: &Entry, costs: &Costs) -> Result<Vec<Row>, String> {
    let [results, operands] = entry.sides()?;
    let (narrow, wide) = entry.needs.split_once('/').unwrap_or((entry.needs, entry.needs));
    let [narrow, wide] =
        [narrow, wide].map(|name| optional((name != "-").then(|| format!("Feature::{}", variant(name)))));
    let has_vectors =
        entry.operands.split([' ', '+', '~']).any(|place| matches!(place, "v" | "x" | "v0")) || entry.has("vector");
    let row = |(index, written): (usize, &&str)| {
        let (name, lane_bits) = written.split_once(':').unwrap_or((written, "0"));
        let lane_bytes = lane_bits.parse::<u16>().map_err(|_| format!("`{lane_bits}` is no width"))? / 8;
        let specs = |words: &[&str]| {
            let places = words.iter().filter(|word| PAYLOADS.iter().all(|payload| payload.0 != **word));
            places.map(|word| spec(word, lane_bytes)).collect::<Result<Vec<_>, _>>().map(list)
        };
        let (spelling, form) = name.split_at(name.find('.').unwrap_or(name.len()));
        let mnemonic = spelling.replace('%', "");
        let intel = entry.value("intel").and_then(|names| names.split(',').cycle().nth(index));
        let fields = vec![
            ("mnemonic", format!("{mnemonic:?}")),
            ("condition_at", optional(spelling.find('%'))),
            ("intel", format!("{intel:?}")),
            ("latencies", format!("{:?}", costs.latencies(entry, name, intel)?)),
            ("lane_bytes", lane_bytes.to_string()),
            ("results", specs(&results)?),
            ("payload", optional(PAYLOADS.iter().find(|known| operands.contains(&known.0)).map(|known| known.1))),
            ("operands", specs(&operands)?),
            ("movement", optional(entry.value("moves").map(|way| format!("Movement::{}", variant(way))))),
            ("features", format!("[{narrow}, {wide}]")),
            ("has_vectors", has_vectors.to_string()),
            ("is_spelt_with_v", mnemonic.starts_with('v').to_string()),
        ];
        Ok(Row {
            name: mnemonic.to_uppercase() + form,
            description: entry.description.replace("{}", lane_bits),
            fields,
        })
    };
    entry.names.iter().enumerate().map(row).collect()
}

/// A list in the order of the stems.
fn intrinsics() -> Result<String, String> {
    let mut entries = BTreeMap::new();
    Sheet::open("intrinsics.table")?.each(|line| {
        let (instructions, way) = (line.words("instructions")?, line.cell("way")?);
        for (index, stem) in line.words("stems")?.into_iter().enumerate() {
            let choices = list(
                instructions.get(index).unwrap_or(&stem).split('/').map(|name| format!("isa::{}", constant(name))),
            );
            let entry = format!("Entry {{ stem: {stem:?}, choices: {choices}, way: {way:?} }}");
            if entries.insert(stem.to_owned(), entry).is_some() {
                return Err(format!("`{stem}` is listed twice"));
            }
        }
        Ok(())
    })?;
    Ok(list(entries.values()))
}
