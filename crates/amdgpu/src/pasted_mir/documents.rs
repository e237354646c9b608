//! The YAML around machine IR: a document for the IR module, if there is one, and one for each function.

use super::Piece;
use std::ops::Range;
use whyasm_ir::Diagnostic;

#[derive(Default)]
pub(super) struct Document<'a> {
    pub is_module: bool,
    pub lines: Vec<Piece<'a>>,
}

/// A top-level field.
pub(super) struct Field<'a> {
    pub key: &'a str,
    /// What follows the colon, and the lines below it.
    pub value: Piece<'a>,
    pub lines: Vec<Piece<'a>>,
}

fn lines(source: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut end = 0;
    source.split_inclusive('\n').flat_map(|line| line.split_inclusive('\r')).filter_map(move |text| {
        let line = Piece { text, start: end };
        end += text.len();
        let ends_pair = text == "\n" && source[..line.start].ends_with('\r');
        let line = line.before(text.trim_end_matches(['\n', '\r']).len());
        (!ends_pair).then(|| line.strip_prefix("\u{feff}").unwrap_or(line))
    })
}

/// Leaves out comments, and documents that hold nothing else.
pub(super) fn split(source: &str) -> Vec<Document<'_>> {
    let mut documents = vec![Document::default()];
    for line in lines(source).filter(|line| !line.text.starts_with('#')) {
        if is_border(line) {
            documents.push(Document { is_module: line.after(3).trim().text.starts_with('|'), lines: Vec::new() });
        } else if let Some(document) = documents.last_mut() {
            document.lines.push(line);
        }
    }
    documents.retain(|document| !document.lines.iter().all(|&line| is_blank(line)));
    documents
}

/// Other text after the mark would be lost with it, so such a line is left to be an error.
fn is_border(line: Piece) -> bool {
    let rest = line.strip_prefix("---").or(line.strip_prefix("..."));
    rest.is_some_and(|rest| is_blank(rest) || rest.trim().text.starts_with(['|', '!']))
}

fn is_blank(line: Piece) -> bool {
    line.trim().text.chars().next().is_none_or(|first| first == '#')
}

/// Where the text holds an IR module.
pub fn embedded_module(source: &str) -> Option<Range<usize>> {
    let lines = split(source).into_iter().find(|document| document.is_module)?.lines;
    Some(lines.first()?.start..lines.last()?.span().end as usize)
}

impl<'a> Document<'a> {
    pub fn fields(&self) -> Result<Vec<Field<'a>>, Diagnostic> {
        let mut fields: Vec<Field> = Vec::new();
        let indent = |line: &Piece| line.text.len() - line.text.trim_start().len();
        let mut lines = self.lines.iter().copied().filter(|&line| !is_blank(line)).peekable();
        let margin = lines.peek().map_or(0, indent);
        for line in lines {
            let (key, rest) = line.trim().take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            match (rest.trim().strip_prefix(":"), fields.last_mut()) {
                (_, Some(field)) if indent(&line) > margin || line.text.starts_with("- ") => field.lines.push(line),
                (Some(value), _) if !key.is_empty() => {
                    let (value, place) = (value.trim(), line.trim().before(key.len()));
                    if value.text.starts_with('|') && key != "body" {
                        return Err(place.fault(format!("expected `body` before the instructions, found `{key}`")));
                    }
                    if key == "body"
                        && !value.text.is_empty()
                        && unquoted(value).text.trim_end_matches(['+', '-']) != "|"
                    {
                        return Err(value.fault("expected `|`, with the instructions on the lines below"));
                    }
                    if ["name", "body"].contains(&key) && fields.iter().any(|field| field.key == key) {
                        return Err(
                            place.fault(format!("this is a second `{key}`; a line of `---` starts each function"))
                        );
                    }
                    fields.push(Field { key, value, lines: Vec::new() })
                }
                _ => {
                    return Err(line
                        .trim()
                        .fault("expected a field such as `name:` or `body:`, or a line indented below one"));
                }
            }
        }
        Ok(fields)
    }
}

impl<'a> Field<'a> {
    /// The entries of a list of mappings, in either of YAML's styles, as keys and values.
    pub fn entries(&self) -> Vec<Vec<(&'a str, Piece<'a>)>> {
        let mut entries: Vec<Vec<_>> = Vec::new();
        for line in [self.value].iter().chain(&self.lines) {
            let mut rest = line.trim();
            if rest.text.starts_with('-') && !rest.text.contains('{') {
                entries.push(Vec::new());
            }
            while !rest.text.is_empty() {
                let (item, next) = rest.take_while(|c| !",{}#".contains(c));
                if let (Some((key, _)), Some(entry)) = (item.split_once(':'), entries.last_mut()) {
                    let value = rest.before(item.len()).after(key.len() + 1).trim();
                    entry.push((key.trim_start_matches("- ").trim(), unquoted(value)));
                }
                match next.text.chars().next() {
                    Some('#') | None => break,
                    Some('{') => entries.push(Vec::new()),
                    _ => {}
                }
                rest = next.after(1);
            }
        }
        entries
    }
}

pub(super) fn unquoted(value: Piece) -> Piece {
    let inner = ["'", "\""].iter().find_map(|quote| {
        let rest = value.strip_prefix(quote)?;
        Some(rest.before(rest.text.rfind(quote)?))
    });
    inner.unwrap_or_else(|| value.before(value.text.find(" #").unwrap_or(value.text.len())).trim())
}
