//! How Hexagon's assembly is told from other text.

use super::Hexagon;
use whyasm_family::Notation;

impl Notation for Hexagon {
    fn is_own_assembly(&self, line: &str) -> bool {
        const STARTS: [&str; 11] = [
            "memb(",
            "memh(",
            "memw(",
            "memd(",
            "jumpr ",
            "allocframe",
            "dealloc",
            "if (p",
            "if (!p",
            "loop0(",
            "loop1(",
        ];
        /// Other assembly has these too, but not after a brace.
        const IN_PACKETS: [&str; 4] = ["call ", "callr ", "jump ", "nop"];
        let is_digit = |c: char| c.is_ascii_digit();
        // A number before a colon is more likely the line's.
        let is_label = |text: &str| {
            text.is_empty() || text.ends_with(':') && !text.starts_with(is_digit) && !text.contains([' ', ';'])
        };
        let packet = line.split_once('{').filter(|(before, _)| is_label(before.trim())).map(|(_, inside)| inside);
        let line = packet.unwrap_or(line).trim_start_matches(['{', ' ', '\t']);
        let after_register = line.strip_prefix(['r', 'p']).filter(|rest| rest.starts_with(is_digit));
        let is_assignment = after_register
            .is_some_and(|rest| rest.trim_start_matches(|c| is_digit(c) || ": +-&|^".contains(c)).starts_with('='));
        is_assignment
            || packet.is_some() && IN_PACKETS.iter().any(|start| line.starts_with(start))
            || STARTS.iter().any(|start| {
                line.strip_prefix(start).is_some_and(|rest| !start.ends_with('p') || rest.starts_with(is_digit))
            })
    }
}
