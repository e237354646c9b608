//! The start of a rule for an instruction.

use whyasm_rules::{Op, Vocabulary};

/// For the first of these rows that a rule can build. It loads, and its guard keeps it from firing.
pub(super) fn for_any(vocabulary: &Vocabulary, rows: &[Op], description: &str) -> Option<String> {
    let info = rows.iter().map(|&op| vocabulary.op(op)).find(|info| info.buildable)?;
    let operands = ["a", "b"].into_iter().cycle().take(info.arity.unwrap_or(2).into()).map(str::to_owned);
    let payload = info.payload.map(|kind| vocabulary.spell(kind, 0));
    let built = [info.name.clone()].into_iter().chain(payload).chain(operands).collect::<Vec<_>>().join(" ");
    let id = info.name.to_lowercase().replace('_', "-");
    Some(format!(
        "group select\n\n\
         /// {description}\n\
         rule my.{id}\n  \
         // Write what the instruction computes,\n  \
         // and then take out the guard.\n  \
         match (add a b)\n  \
         when  0 == 1  else \"the rule is not written yet\"\n  \
         gives ({built})\n"
    ))
}
