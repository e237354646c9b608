//! A diff of assembly.

use super::Sheet;
use super::words::obstacle;

const HEADERS: [&str; 6] = ["diff -", "index ", "Index: ", "+++ ", "new file mode", "====="];

impl Sheet<'_> {
    /// Keeps the new side, and says whether the text was a diff.
    pub(super) fn new_side(&mut self) -> bool {
        let is_hunk = |line: &String| line.starts_with("@@ -");
        let is_change = |line: &String| {
            let rest = line.strip_prefix(['+', '-']).filter(|rest| !rest.starts_with(['>', '-', '+']));
            rest.is_some_and(self.purpose.holds_code)
        };
        let has_hunks = self.lines.iter().any(is_hunk);
        if !has_hunks && !self.lines.iter().any(is_change) {
            return false;
        }
        let (gap, mut is_within) = (obstacle("the diff leaves lines out"), !has_hunks);
        for line in &mut self.lines {
            is_within = is_hunk(line) || is_within && !HEADERS.iter().any(|header| line.starts_with(header));
            *line = match line.strip_prefix(['+', ' ']) {
                _ if is_hunk(line) && !line.contains(" +1,") => gap.clone(),
                _ if is_hunk(line) || !is_within || line.starts_with(['-', '\\']) => String::new(),
                rest => rest.unwrap_or(line).to_owned(),
            };
        }
        // The last hunk may stop short too.
        self.lines.extend(has_hunks.then_some(gap));
        self.sets_aside("a diff's marks and its old side");
        true
    }
}
