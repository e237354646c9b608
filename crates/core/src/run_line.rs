//! The flags that a test of LLVM's gives itself, in a line such as `; RUN: llc -mcpu=gfx900`.

use whyasm_ir::Span;

#[derive(Clone, Copy)]
pub(crate) struct RunLine<'a> {
    command: &'a str,
    pub span: Span,
}

impl<'a> RunLine<'a> {
    pub fn first_in(source: &'a str) -> Option<Self> {
        source.match_indices("RUN:").find_map(|(start, mark)| {
            let before = source[..start].rsplit(['\n', '\r']).next()?.trim_start_matches('\u{feff}').trim();
            let command = source[start + mark.len()..].split(['\n', '\r']).next()?;
            let span = Span { start: start as u32, end: (start + mark.len() + command.len()) as u32 };
            let is_comment = !before.is_empty() && before.trim_matches([';', '#', '/', ' ', '\t']).is_empty();
            is_comment.then_some(Self { command: command.split('|').next()?, span })
        })
    }

    /// The options that its flags turn on.
    pub fn options(self) -> impl Iterator<Item = (String, bool)> {
        let is_given = move |flag: &str| match flag.split_once('=') {
            Some((name, value)) => self.flag(name).as_deref() == Some(value),
            None => self.command.split_whitespace().any(|word| word.trim_start_matches('-') == flag),
        };
        OPTION_FLAGS.into_iter().filter(move |row| is_given(row.1)).map(|row| (row.0.to_owned(), true))
    }

    /// The value of a flag such as `-mattr`.
    pub fn flag(self, name: &str) -> Option<String> {
        let is_other =
            |word: &&str| !word.starts_with('-') || word.trim_start_matches('-').split('=').next() != Some(name);
        let mut words = self.command.split_whitespace().skip_while(is_other);
        let value = words.next()?.split_once('=').map(|(_, value)| value).or_else(|| words.next())?;
        Some(value.trim_matches(['"', '\'']).to_owned())
    }
}

/// Each option with the flag of `llc` that turns it on.
pub(crate) const OPTION_FLAGS: [(&str, &str); 3] =
    [("pic", "relocation-model=pic"), ("intel", "x86-asm-syntax=intel"), ("bytes", "show-mc-encoding")];
