//! The columns that every table of instructions has, and the rows that come of them.

use crate::{Line, Sheet, constant, variant};
use std::fmt::Write;

const SHARED_COLUMNS: [&str; 6] = ["names", "operands", "needs", "traits", "cost", "description"];

/// What a family adds to the shared columns.
pub struct Schema {
    pub columns: &'static [&'static str],
    /// The keys of the traits that are written `key:value`.
    pub keys: &'static [&'static str],
}

/// A line of a table of instructions.
pub struct Entry<'a> {
    pub names: Vec<&'a str>,
    pub operands: &'a str,
    pub needs: &'a str,
    pub description: &'a str,
    /// For the family's own columns.
    pub line: Line<'a>,
    traits: Vec<&'a str>,
    values: Vec<(&'a str, &'a str)>,
}

/// One instruction, as its family reads it.
pub struct Row {
    pub name: String,
    pub description: String,
    /// The family's own fields, each with its value in Rust.
    pub fields: Vec<(&'static str, String)>,
}

impl<'a> Entry<'a> {
    fn read(line: Line<'a>, keys: &[&str]) -> Result<Self, String> {
        let (mut traits, mut values) = (Vec::new(), Vec::new());
        for word in line.words("traits")? {
            match word.split_once(':') {
                Some((key, _)) if !keys.contains(&key) => return Err(format!("no trait has the key `{key}`")),
                Some(pair) => values.push(pair),
                None => traits.push(word),
            }
        }
        let (names, description) = (line.words("names")?, line.cell("description")?);
        if !description.ends_with('.') {
            return Err("the description is no sentence".to_owned());
        }
        Ok(Self {
            names,
            operands: line.cell("operands")?,
            needs: line.cell("needs")?,
            description,
            line,
            traits,
            values,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.traits.contains(&name)
    }

    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.values.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    /// The words before and after the `=` of the operands.
    pub fn sides(&self) -> Result<[Vec<&'a str>; 2], String> {
        let (results, sources) = self.operands.split_once('=').ok_or("the operands have no `=`")?;
        Ok([results, sources].map(|side| side.split_whitespace().collect()))
    }

    /// The fields that all of its rows have alike.
    fn shared_fields(&self) -> String {
        let traits: Vec<String> = self.traits.iter().map(|name| constant(name)).collect();
        let traits = if traits.is_empty() { "0".to_owned() } else { traits.join(" | ") };
        match self.line.cell("cost") {
            Ok(class) => {
                format!("traits: {traits}, cost: Cost::{}", variant(if class.is_empty() { "plain" } else { class }))
            }
            Err(_) => format!("traits: {traits}"),
        }
    }
}

impl Schema {
    /// Rust for a module that has `Row`, `Op`, `FIRST_INSTRUCTION`, the traits and `Cost` in scope. A name that is misspelt or
    /// taken twice is left for the compiler to refuse.
    pub fn rust(
        &self,
        sheets: &[Sheet],
        rows_of: impl Fn(&Entry) -> Result<Vec<Row>, String>,
    ) -> Result<String, String> {
        let (mut constants, mut rows, mut count) = (String::new(), String::new(), 0);
        for sheet in sheets {
            sheet
                .unknown_column(|name| SHARED_COLUMNS.contains(&name) || self.columns.contains(&name))
                .map_or(Ok(()), Err)?;
            sheet.each(|line| {
                let entry = Entry::read(line, self.keys)?;
                for Row { name, description, fields } in rows_of(&entry)? {
                    let (op, shared) = (constant(&name), entry.shared_fields());
                    let own: String = fields.iter().map(|(field, value)| format!(", {field}: {value}")).collect();
                    _ = writeln!(constants, "    pub const {op}: Op = Op(FIRST_INSTRUCTION + {count});");
                    _ = writeln!(
                        rows,
                        "    Row {{ op: isa::{op}, name: {name:?}, description: {description:?}, {shared}{own} }},"
                    );
                    count += 1;
                }
                Ok(())
            })?;
        }
        Ok(format!(
            "/// A constant for each instruction.\n#[allow(dead_code, clippy::identity_op)]\n\
             pub mod isa {{\n    use super::{{FIRST_INSTRUCTION, Op}};\n{constants}}}\n\n\
             /// The first operation that is left for what the table does not list.\n#[allow(dead_code)]\n\
             pub const AFTER_ROWS: u16 = FIRST_INSTRUCTION + {count};\n\n\
             pub static ROWS: [Row; {count}] = [\n{rows}];\n{ACCESS}"
        ))
    }
}

const ACCESS: &str = "
/// Absent for an operation that is not in the table.
pub fn row_of_op(op: Op) -> Option<&'static Row> {
    ROWS.get(usize::from(op.0.wrapping_sub(FIRST_INSTRUCTION)))
}

/// For an operation that is known to be in the table, as those of `isa` are.
pub fn row(op: Op) -> &'static Row {
    &ROWS[usize::from(op.0.saturating_sub(FIRST_INSTRUCTION))]
}

impl Row {
    /// Whether it has any of these.
    pub fn has(&self, traits: u32) -> bool {
        self.traits & traits != 0
    }
}
";

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: Schema = Schema { columns: &["unit"], keys: &["bytes"] };

    fn rows(entry: &Entry) -> Result<Vec<Row>, String> {
        let fields = vec![("bytes", entry.value("bytes").unwrap_or("0").to_owned())];
        let row =
            |name: &&str| Row { name: (*name).into(), description: entry.description.into(), fields: fields.clone() };
        Ok(entry.names.iter().map(row).collect())
    }

    fn rust(own: &str, line: &str) -> Result<String, String> {
        let text = format!("names | operands | {own} | needs | traits | cost | description\n{line}");
        SCHEMA.rust(&[Sheet::read("t", &text)?], rows)
    }

    #[test]
    fn each_name_becomes_a_constant_and_a_row() {
        let rust = rust("unit", "ld.a ld.b | r = m | | | load sets-flags bytes:4 | slow-load | Loads.").unwrap();
        assert!(rust.contains("pub const LD_B: Op = Op(FIRST_INSTRUCTION + 1);"), "{rust}");
        let row = r#"op: isa::LD_B, name: "ld.b", description: "Loads.", traits: LOAD | SETS_FLAGS, cost: Cost::SlowLoad, bytes: 4 }"#;
        assert!(rust.contains(row), "{rust}");
    }

    #[test]
    fn what_the_schema_lacks_is_refused() {
        assert_eq!(rust("units", "a | = | | | | | Does.").unwrap_err(), "t: no column is called `units`");
        assert_eq!(rust("unit", "a | = | | | byte:4 | | Does.").unwrap_err(), "t:2: no trait has the key `byte`");
        assert_eq!(rust("unit", "a | = | | | | | ").unwrap_err(), "t:2: the description is no sentence");
    }
}
