//! The text of any table: a line that names the columns, and then a line of cells for each entry.

/// In a cell, it repeats the cell above.
const DITTO: &str = "\"";

pub struct Sheet {
    file: String,
    columns: Vec<String>,
    /// Each with its number in the file.
    lines: Vec<(usize, Vec<String>)>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    columns: &'a [String],
    cells: &'a [String],
}

/// A bar ends a cell, unless it is part of `|=`.
fn cells(line: &str) -> Vec<String> {
    let bars = line.match_indices('|').map(|(at, _)| at).filter(|at| !line[at + 1..].starts_with('='));
    let mut start = 0;
    bars.chain([line.len()]).map(|end| line[std::mem::replace(&mut start, end + 1)..end].trim().to_owned()).collect()
}

impl Sheet {
    /// For a build script, which then runs again whenever the file changes.
    pub fn open(file: &str) -> Result<Self, String> {
        println!("cargo::rerun-if-changed={file}");
        Self::read(file, &std::fs::read_to_string(file).map_err(|fault| format!("{file}: {fault}"))?)
    }

    pub fn read(file: &str, text: &str) -> Result<Self, String> {
        let mut written = (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let columns = cells(written.next().ok_or(format!("{file}: no line names the columns"))?.1);
        let mut lines: Vec<(usize, Vec<String>)> = Vec::new();
        for (number, line) in written {
            let mut cells = cells(line);
            if cells.len() != columns.len() {
                return Err(format!("{file}:{number}: {} cells for {} columns", cells.len(), columns.len()));
            }
            for (column, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| *cell == DITTO) {
                cell.clone_from(&lines.last().ok_or(format!("{file}:{number}: nothing to repeat"))?.1[column]);
            }
            lines.push((number, cells));
        }
        Ok(Self { file: file.to_owned(), columns, lines })
    }

    pub(crate) fn unknown_column(&self, is_known: impl Fn(&str) -> bool) -> Option<String> {
        self.columns
            .iter()
            .find(|column| !is_known(column))
            .map(|column| format!("{}: no column is called `{column}`", self.file))
    }

    /// What `read` makes of each line. A fault is given its file and line.
    pub fn each<'a, T>(&'a self, mut read: impl FnMut(Line<'a>) -> Result<T, String>) -> Result<Vec<T>, String> {
        let placed = |(number, cells): &'a (usize, Vec<String>)| {
            read(Line { columns: &self.columns, cells }).map_err(|fault| format!("{}:{number}: {fault}", self.file))
        };
        self.lines.iter().map(placed).collect()
    }
}

impl<'a> Line<'a> {
    pub fn cell(self, column: &str) -> Result<&'a str, String> {
        let found = self.columns.iter().position(|known| known == column);
        found.map(|at| self.cells[at].as_str()).ok_or(format!("the table has no column `{column}`"))
    }

    pub fn words(self, column: &str) -> Result<Vec<&'a str>, String> {
        Ok(self.cell(column)?.split_whitespace().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(text: &str, name: &str) -> Result<Vec<String>, String> {
        Sheet::read("t", text)?.each(|line| line.cell(name).map(str::to_owned))
    }

    #[test]
    fn cells_may_be_empty_repeated_or_hold_an_accumulation() {
        let text = "# A comment\na | b | c\n\nx |= y | | one\nz | w | \"\n";
        assert_eq!(column(text, "a").unwrap(), ["x |= y", "z"]);
        assert_eq!(column(text, "b").unwrap(), ["", "w"]);
        assert_eq!(column(text, "c").unwrap(), ["one", "one"]);
    }

    #[test]
    fn a_fault_names_its_line() {
        assert_eq!(column("a | b\n\nx", "a").unwrap_err(), "t:3: 1 cells for 2 columns");
        assert_eq!(column("a\n\"", "a").unwrap_err(), "t:2: nothing to repeat");
        assert_eq!(column("a\nx", "b").unwrap_err(), "t:2: the table has no column `b`");
    }
}
