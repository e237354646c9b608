//! Turns `tables/*.table` into Rust.

mod halves;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use whyasm_tables::{Entry, Row, Schema, Sheet, constant, generate, list};

const SCHEMA: Schema = Schema { columns: &["bits", "slots"], keys: &["bytes", "reads", "writes"] };
const FILES: [&str; 7] = ["integer", "bits", "vector", "float", "load", "store", "control"];

fn main() {
    generate("rows.rs", rows);
    generate("aliases.rs", aliases);
    generate("intrinsics.rs", intrinsics);
}

fn open(name: &str) -> Result<Sheet, String> {
    Sheet::open(&format!("tables/{name}.table"))
}

fn rows() -> Result<String, String> {
    let (sheets, mut names) = (FILES.into_iter().map(open).collect::<Result<Vec<_>, _>>()?, BTreeSet::new());
    for sheet in &sheets {
        names.extend(sheet.each(|line| line.words("names"))?.concat());
    }
    let halves = halves::read(&open("halves")?, &names)?;
    SCHEMA.rust(&sheets, |entry| {
        let row = |&name: &&str| {
            let mut fields = own_fields(entry)?;
            fields.extend([
                ("variants", variants(name, &names)),
                ("halves", list(halves.get(name).into_iter().flatten())),
                ("conditional_help", conditional_help(entry)?),
            ]);
            Ok(Row { name: name.to_owned(), description: entry.description.to_owned(), fields })
        };
        entry.names.iter().map(row).collect()
    })
}

fn own_fields(entry: &Entry) -> Result<Vec<(&'static str, String)>, String> {
    let slot = |digit: char| digit.to_digit(4).map(|slot| 1 << slot).ok_or(format!("there is no slot {digit}"));
    Ok(vec![
        ("syntax", syntax::syntax(entry.operands)),
        ("pattern", pattern(entry.line.cell("bits")?)),
        ("slots", entry.line.cell("slots")?.chars().map(slot).sum::<Result<u8, _>>()?.to_string()),
        ("version", if entry.needs.is_empty() { "5" } else { entry.needs.trim_start_matches('v') }.to_owned()),
        ("bytes", entry.value("bytes").unwrap_or("0").to_owned()),
        ("reads", units(entry.value("reads"))),
        ("writes", units(entry.value("writes"))),
    ])
}

/// The description of a conditional instruction as it is written with `!`, with `.new`, and with both.
fn conditional_help(entry: &Entry) -> Result<String, String> {
    let (text, is_conditional) = (entry.description, entry.operands.contains("[!]"));
    if is_conditional && !text.contains(" is true") {
        return Err("the description of a conditional instruction must say `is true`".to_owned());
    }
    let negated = text.replace(" is true", " is false");
    let new = if entry.operands.contains("Pu") { " With `.new`, the predicate comes from its own packet." } else { "" };
    let texts = [negated.clone(), format!("{text}{new}"), format!("{negated}{new}")];
    Ok(list(texts.iter().filter(|_| is_conditional).map(|text| format!("{text:?}"))))
}

fn units(names: Option<&str>) -> String {
    let unit = |name: &str| match name.strip_prefix("loop") {
        Some(number) => format!("LOOPS[{number}]"),
        None => format!("(1 << {})", name.trim_start_matches('r')),
    };
    names.map_or("0".to_owned(), |names| names.split(',').map(unit).collect::<Vec<_>>().join(" | "))
}

fn pattern(bits: &str) -> String {
    let mask = |letter: char| bits.chars().fold(0, |mask, bit| mask << 1 | u32::from(bit == letter));
    let letters: BTreeSet<char> = bits.chars().filter(|&bit| !"01P".contains(bit)).collect();
    let fields = list(letters.into_iter().map(|letter| format!("(b{letter:?}, {})", mask(letter))));
    format!("Pattern {{ opcode: {}, fields: {fields} }}", mask('1'))
}

/// The rows whose names say that they are forms of this one.
fn variants(name: &str, names: &BTreeSet<&str>) -> String {
    let (stem, condition) = name.strip_suffix(".if").map_or((name, ""), |stem| (stem, ".if"));
    let candidates = [
        ("Conditional", format!("{name}.if")),
        ("NewPredicate", if condition.is_empty() { String::new() } else { format!("{name}.new") }),
        ("NewValue", format!("{stem}.new{condition}")),
        ("Indexed", format!("{name}.indexed")),
        ("Scaled", format!("{name}.scaled")),
        ("Absolute", format!("{name}.absolute")),
        ("PostIncrement", format!("{name}.post")),
        ("FromRegister", name.strip_suffix(".i").unwrap_or_default().to_owned()),
    ];
    let found = candidates.iter().filter(|(_, other)| names.contains(other.as_str()));
    list(found.map(|(variant, other)| format!("(Variant::{variant}, isa::{})", constant(other))))
}

fn aliases() -> Result<String, String> {
    let sheet = open("aliases")?;
    sheet.each(|line| Ok(format!("({}, {:?})", syntax::syntax(line.cell("written")?), line.cell("meant")?))).map(list)
}

/// A list in the order of their names.
fn intrinsics() -> Result<String, String> {
    let mut entries = BTreeMap::new();
    open("intrinsics")?.each(|line| {
        let (name, op) = (line.cell("intrinsic")?, constant(line.cell("instruction")?));
        let entry = format!("({name:?}, isa::{op}, {:?})", line.cell("arguments")?);
        entries.insert(name.to_owned(), entry).map_or(Ok(()), |_| Err(format!("`{name}` is listed twice")))
    })?;
    Ok(list(entries.values()))
}
