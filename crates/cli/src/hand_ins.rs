//! Finds students' links in what a lecturer has collected: a table of the class, or one student's file.

use std::path::Path;
use whyasm_core::{Permalink, PermalinkError};

pub type Link = Result<Permalink, PermalinkError>;

pub struct HandIn {
    pub name: String,
    pub links: Vec<Link>,
}

pub fn of_file(file: &str, text: &str) -> Vec<HandIn> {
    // Mail breaks a long line with `=`, and a mail filter wraps a link in one of its own.
    let text = text.replace("=\r\n", "").replace("=\n", "").replace("%23v", "#v");
    let is_named = |wanted| Path::new(file).extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    match file == "-" || is_named("csv") || is_named("tsv") {
        true => of_table(file, &text),
        false => vec![HandIn { name: file.to_owned(), links: links(&text) }],
    }
}

fn is_link(word: &str) -> bool {
    Permalink::decode(word) != Err(PermalinkError::NotALink)
}

/// Each once, as a page of HTML has a link twice.
fn links(text: &str) -> Vec<Link> {
    let mut found = Vec::new();
    for link in
        text.match_indices("#v").filter_map(|(at, _)| text[at..].split_whitespace().next()).map(Permalink::decode)
    {
        if link != Err(PermalinkError::NotALink) && !found.contains(&link) {
            found.push(link);
        }
    }
    found
}

/// A row is a student, who is named by all that is no link.
fn of_table(file: &str, text: &str) -> Vec<HandIn> {
    // Where the comma is the decimal mark, a spreadsheet saves with semicolons.
    let first = text.trim_start().lines().next().unwrap_or_default();
    let delimiter = [b',', b';', b'\t'].into_iter().max_by_key(|&mark| first.bytes().filter(|&it| it == mark).count());
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(delimiter.unwrap_or(b','));
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    let mut hand_ins = Vec::new();
    for (row, number) in rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).zip(1..) {
        let cells = Vec::from_iter(&row).join(" ");
        let name = Vec::from_iter(cells.split_whitespace().filter(|word| !is_link(word))).join(" ");
        match links(&cells) {
            links if links.is_empty() && number == 1 && row.iter().all(|cell| !cell.is_empty()) => {
                eprintln!("note: the first row of {file} is taken for a heading: {}", name.escape_debug());
            }
            links if name.is_empty() => hand_ins.push(HandIn { name: format!("{file}, row {number}"), links }),
            links => hand_ins.push(HandIn { name, links }),
        }
    }
    hand_ins
}
