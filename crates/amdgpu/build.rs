//! Turns `instructions.table` into Rust.

use std::ops::RangeInclusive;
use whyasm_tables::{Entry, Row, Schema, Sheet, constant, generate, list, optional, variant};

const SCHEMA: Schema =
    Schema { columns: &["form"], keys: &["swapped", "short", "except", "bytes", "changes", "compares"] };

/// The number of each `Generation`.
const GENERATIONS: [u8; 5] = [6, 8, 9, 10, 11];
/// The forms that the first generation lacks, each with the first that has it.
const LATER_FORMS: [(&str, u8); 4] = [("vop3p", 9), ("global", 9), ("flat", 8), ("scratch", 9)];

/// By the outcomes that satisfy them: 1 equal, 2 greater, 4 less, 8 unordered.
const RELATIONS: [&str; 16] =
    ["f", "eq", "gt", "ge", "lt", "le", "lg", "o", "u", "nlg", "nle", "nlt", "nge", "ngt", "neq", "tru"];

fn main() {
    generate("rows.rs", || SCHEMA.rust(&[Sheet::open("instructions.table")?], rows));
}

fn number(text: &str) -> Result<u8, String> {
    text.parse().map_err(|_| format!("`{text}` is no generation"))
}

fn range(text: &str) -> Result<RangeInclusive<u8>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(number(first)?..=number(last)?)
}

/// The type with which a mnemonic ends.
fn ending(name: &str) -> Option<&'static str> {
    Some(match name.as_bytes().last_chunk()? {
        b"f16" => "f16",
        b"f32" => "f32",
        b"f64" => "f64",
        [_, b'1', b'6'] => "i16",
        [_, b'3', b'2'] => "i32",
        [_, b'6', b'4'] => "i64",
        _ => return None,
    })
}

/// What tells an instruction from the others of its row.
fn types_in_words(written: &str) -> Option<String> {
    let in_words = |ty: &str| {
        let (class, bits) = ty.split_at_checked(1)?;
        let bits: u8 = bits.parse().ok()?;
        let kinds = [("u", "unsigned integers"), ("i", "signed integers"), ("f", "floats"), ("b", "values")];
        Some(format!("{bits}-bit {}", kinds.iter().find(|kind| kind.0 == class)?.1))
    };
    let mut words = written.rsplit('/').next()?.rsplit('_');
    let source = in_words(words.next()?)?;
    Some(match words.next().and_then(in_words).filter(|_| written.contains("_cvt_")) {
        Some(result) => format!("This form goes from {source} to {result}."),
        None => format!("This form is for {source}."),
    })
}

/// Likewise for a row that has several forms.
fn memory_in_words(form: &str, entry: &Entry) -> Option<String> {
    let memory = match form {
        "global" => "is in global memory",
        "flat" => "may be in global, local or private memory",
        "scratch" => "is in the lane's private memory",
        _ => "is an offset in a buffer that four scalar registers describe",
    };
    entry.names[0].starts_with('*').then(|| format!("The address {memory}."))
}

fn kinds(words: &[&str], own: Option<&str>) -> Result<String, String> {
    let kind = |word: &&str| {
        let word = match word.trim_end_matches('~') {
            "T" => own.ok_or("the name ends with no type")?,
            word => word,
        };
        Ok(format!("Kind::{}", if word.ends_with(char::is_numeric) { constant(word) } else { variant(word) }))
    };
    words.iter().map(kind).collect::<Result<Vec<_>, String>>().map(list)
}

/// An instruction's name, and its spelling in each generation that has it.
fn spellings<'a>(entry: &Entry, form: &str, written: &'a str) -> Result<(&'a str, [Option<&'a str>; 5]), String> {
    let (generations, except) = (range(entry.needs)?, entry.value("except").map(number).transpose()?);
    let mut since = LATER_FORMS.iter().find(|known| known.0 == form).map_or(0, |known| known.1);
    let (mut name, mut spellings) = ("", [None; GENERATIONS.len()]);
    for part in written.split('/') {
        let (from, spelling) = part.split_once(':').unwrap_or(("0", part));
        let from = number(from)?;
        if name.is_empty() {
            (name, since) = (spelling, since.max(from));
        }
        for (slot, generation) in spellings.iter_mut().zip(GENERATIONS) {
            if generations.contains(&generation) && generation >= since.max(from) && Some(generation) != except {
                *slot = Some(spelling);
            }
        }
    }
    Ok((name, spellings))
}

fn comparison(relation: &str, name: &str) -> Result<String, String> {
    let outcomes =
        RELATIONS.iter().position(|&known| known == relation).ok_or(format!("`{relation}` is no relation"))?;
    let is_signed = name.rsplit('_').next().is_some_and(|ty| ty.starts_with('i'));
    Ok(format!("Comparison {{ outcomes: {outcomes}, is_signed: {is_signed} }}"))
}

fn rows(entry: &Entry) -> Result<Vec<Row>, String> {
    let ([results, sources], short) = (entry.sides()?, range(entry.value("short").unwrap_or(entry.needs))?);
    let tied = sources.iter().enumerate().filter(|(_, word)| word.ends_with('~')).map(|(place, _)| place);
    let mut rows = Vec::new();
    for form in entry.line.words("form")? {
        let is_short = GENERATIONS.map(|number| matches!(form, "vop1" | "vop2" | "vopc") && short.contains(&number));
        for (index, written) in entry.names.iter().enumerate() {
            let written = written.replace('*', form);
            let (name, spellings) = spellings(entry, form, &written)?;
            let own = ending(name).or(ending(&written));
            let swapped = entry.value("swapped").map(|first| match index {
                0 => format!("isa::{}", constant(first)),
                _ => format!("Op(isa::{}.0 + {index})", constant(first)),
            });
            let fields = vec![
                ("form", format!("Form::{}", variant(form))),
                ("results", kinds(&results, own)?),
                ("sources", kinds(&sources, own)?),
                ("tied", optional(tied.clone().next())),
                ("tied_sources", tied.clone().map(|place| 1 << place).sum::<u8>().to_string()),
                ("swapped", optional(swapped)),
                ("bytes", entry.value("bytes").unwrap_or("0").to_owned()),
                ("change", optional(entry.value("changes").map(|action| format!("Action::{}", variant(action))))),
                ("comparison", optional(entry.value("compares").map(|it| comparison(it, name)).transpose()?)),
                ("spellings", format!("{spellings:?}")),
                ("is_short", format!("{is_short:?}")),
            ];
            let own =
                [(entry.names.len() > 1).then(|| types_in_words(&written)).flatten(), memory_in_words(form, entry)];
            let description =
                own.into_iter().flatten().fold(entry.description.to_owned(), |all, more| all + " " + &more);
            rows.push(Row { name: name.to_owned(), description, fields });
        }
    }
    Ok(rows)
}
