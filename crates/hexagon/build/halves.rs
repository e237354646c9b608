//! Reads `tables/halves.table`.

use crate::{pattern, syntax};
use std::collections::{BTreeMap, BTreeSet};
use whyasm_tables::{Sheet, list, variant};

fn demand(word: &str) -> Result<String, String> {
    Ok(match word.as_bytes() {
        b"p" => "Demand::LowPredicate".to_owned(),
        [b'=', ..] => format!("Demand::Exactly({})", &word[1..]),
        [b'a'..=b'z'] => format!("Demand::Register(b'{word}')"),
        _ => format!("Demand::Constant({})", syntax::range(word).ok_or(format!("`{word}` is no demand"))?.0),
    })
}

/// The short forms of each instruction that has some, by its name.
pub fn read(sheet: &Sheet, names: &BTreeSet<&str>) -> Result<BTreeMap<String, Vec<String>>, String> {
    let mut halves = BTreeMap::<String, Vec<String>>::new();
    sheet.each(|line| {
        let words = line.words("demands")?;
        let demands = words.iter().filter(|word| !["-", "!", ".new"].contains(word)).map(|word| demand(word));
        let half = format!(
            "Half {{ group: Group::{}, pattern: {}, demands: {}, is_negated: {}, is_new: {} }}",
            variant(line.cell("group")?),
            pattern(line.cell("bits")?),
            list(demands.collect::<Result<Vec<_>, _>>()?),
            words.contains(&"!"),
            words.contains(&".new")
        );
        for name in line.words("instructions")? {
            names.get(name).ok_or(format!("there is no instruction {name}"))?;
            halves.entry(name.to_owned()).or_default().push(half.clone());
        }
        Ok(())
    })?;
    Ok(halves)
}
