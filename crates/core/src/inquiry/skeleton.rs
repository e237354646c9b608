//! The start of a rule for an instruction.

use whyasm_codegen::explain::Pattern;
use whyasm_rules::{Op, Vocabulary};

/// For the first of these rows that a rule can build. It loads, and its guard keeps it from firing.
///
/// `patterns` match the line that was asked about, if one was.
pub(super) fn for_any(vocabulary: &Vocabulary, rows: &[Op], description: &str, patterns: &[Pattern]) -> Option<String> {
    let info = rows.iter().map(|&op| vocabulary.op(op)).find(|info| info.buildable)?;
    let arity = info.arity.unwrap_or(2).into();
    let usable = || patterns.iter().filter(|pattern| !pattern.names.is_empty());
    let fitting = usable().rfind(|pattern| pattern.names.len() <= arity).or_else(|| usable().next());
    let (group, advice, pattern, names) = match fitting {
        Some(Pattern { text, names }) => {
            ("combine", "This is your line. See that the\n  // instruction computes it,", text.as_str(), *names)
        }
        None => ("select", "Write what the instruction computes,", "(add a b)", &["a", "b"][..]),
    };
    // Without a type, its feature would be that for the widest value in the pattern.
    let head = if fitting.is_some() { format!("{}:T", info.name) } else { info.name.clone() };
    let operands = names.iter().cycle().take(arity).map(|&name| name.to_owned());
    let payload = info.payload.map(|kind| vocabulary.spell(kind, 0));
    let built = [head].into_iter().chain(payload).chain(operands).collect::<Vec<_>>().join(" ");
    let id = info.name.to_lowercase().replace('_', "-");
    Some(format!(
        "group {group}\n\n\
         /// {description}\n\
         rule my.{id}\n  \
         // {advice}\n  \
         // and then take out the guard.\n  \
         match {pattern}\n  \
         when  0 == 1  else \"the rule is not written yet\"\n  \
         gives ({built})\n"
    ))
}
