//! Reads the files `promises.table`, and finds the row for a name.

use crate::families::FAMILIES;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;
use whyasm_ir::Arrange;

/// Where in the text a name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Attribute,
    CallAttribute,
    ValueAttribute,
    Property,
    Feature,
    Flag,
    NamedMetadata,
    Attachment,
    RunFlag,
}

/// Each with its heading in the table, which is also what a message calls it.
const KINDS: [(Kind, &str); 9] = [
    (Kind::Attribute, "attribute"),
    (Kind::CallAttribute, "callee's attribute"),
    (Kind::ValueAttribute, "parameter attribute"),
    (Kind::Property, "variable's property"),
    (Kind::Feature, "feature"),
    (Kind::Flag, "module flag"),
    (Kind::NamedMetadata, "named metadata"),
    (Kind::Attachment, "metadata"),
    (Kind::RunFlag, "RUN line's flag"),
];

impl Kind {
    pub fn title(self) -> &'static str {
        KINDS[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Treatment {
    Honoured,
    Harmless,
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// The one value that it is for. That of a feature is its sign.
    value: Option<&'static str>,
    /// Words that must all be true of the function, such as its family.
    conditions: &'static str,
    pub treatment: Treatment,
    pub words: &'static str,
}

#[derive(Default)]
struct Table {
    exact: FxHashMap<(Kind, &'static str), Vec<Row>>,
    /// Each with what its names start with, and end in.
    patterns: Vec<(Kind, (&'static str, &'static str), Row)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut kind) = (Table::default(), Kind::Attribute);
    let texts = FAMILIES.iter().map(|family| family.promises()).chain([include_str!("../../promises.table")]);
    for line in texts.flat_map(str::lines).filter(|line| !line.starts_with('#')) {
        kind = KINDS.iter().find(|row| Some(row.1) == line.strip_prefix("== ")).map_or(kind, |row| row.0);
        let &[names, conditions, treatment, words] = &line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            continue;
        };
        let treatment = match treatment {
            "honoured" => Treatment::Honoured,
            "harmless" => Treatment::Harmless,
            _ => Treatment::Refused,
        };
        for name in names.split(", ") {
            let (name, value) = match name.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None if name.starts_with(['+', '-']) => (&name[1..], Some(&name[..1])),
                None => (name, None),
            };
            let row = Row { value, conditions, treatment, words };
            match name.split_once('*') {
                Some(ends) => table.patterns.push((kind, ends, row)),
                None => table.exact.entry((kind, name)).or_default().push(row),
            }
        }
    }
    table.exact.values_mut().for_each(|rows| rows.arrange_by_key(|row| row.value.is_none()));
    table
});

/// The first row that applies. One for a value comes before one for any, and a whole name before one with a `*`.
pub(super) fn find(kind: Kind, name: &str, value: &str, holds: impl Fn(&str) -> bool) -> Option<Row> {
    let table: &Table = &TABLE;
    let exact: &FxHashMap<(Kind, &str), _> = &table.exact;
    let fits = |(start, end)| name.starts_with(start) && name.ends_with(end);
    let patterns = table.patterns.iter().filter(|row| row.0 == kind && fits(row.1)).map(|row| &row.2);
    let applies =
        |row: &&Row| row.value.is_none_or(|own| own == value) && row.conditions.split_whitespace().all(&holds);
    let row = *exact.get(&(kind, name)).into_iter().flatten().chain(patterns).find(applies)?;
    let asks_nothing = row.value.is_none() && (value == "false" || value == "0");
    Some(if asks_nothing && row.treatment == Treatment::Refused {
        Row { treatment: Treatment::Harmless, ..row }
    } else {
        row
    })
}
