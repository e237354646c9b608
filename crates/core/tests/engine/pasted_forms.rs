//! The ways in which people paste a text.

pub fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| change(number, line) + "\n").collect()
}

pub fn prefixed(prefix: &str, text: &str) -> String {
    each_line(text, |_, line| format!("{prefix}{line}").trim_end().to_owned())
}

pub fn fenced(text: &str) -> String {
    format!("We define this, and it's slow:\n\n```llvm\n{text}```\n\nIt gives:\n```\nf:\n\tretq\n```\nAny ideas?\n")
}

fn in_terminal(text: &str) -> String {
    format!("me@box:~/work$ cat t\n{text}me@box:~/work$ llc t -o -\n\t.text\nf:\n\tretq\n$ \n")
}

fn as_patch(text: &str) -> String {
    let marked = each_line(text, |number, line| match number % 3 {
        0 => format!("-  %old = no longer\n+{line}"),
        _ => format!(" {line}"),
    });
    format!(
        "diff --git a/t b/t\nindex 1a..2b 100644\n--- a/t\n+++ b/t\n@@ -1,9 +1,9 @@\n{marked}\\ No newline at end of file\n"
    )
}

/// A name, the words of the note, and the form.
pub type Form = (&'static str, &'static str, fn(&str) -> String);

pub const FORMS: [Form; 32] = [
    ("fenced", "fences", fenced),
    ("fenced in a list", "fences", |text| format!("1. Save this:\n\n{}", prefixed("   ", &format!("~~~\n{text}~~~")))),
    ("in Jira", "fences", |text| format!("See:\n{{code:llvm}}\n{text}{{code}}\n")),
    ("in chat", "fences", |text| format!("look:\n```{}```\n", text.trim_end())),
    ("in HTML", "fences", |text| format!("<pre><code>{text}</code></pre>")),
    ("a here-document", "here-document", |text| format!("cat <<'END' | llc\n{text}END\n")),
    ("a log", "times", |text| prefixed("2026-03-01T10:00:00.1234567Z ", text)),
    ("a mailed patch", "diff", |text| format!("Subject: [PATCH] Add it\n\n---\n{}-- \n2.39.0\n", as_patch(text))),
    ("a letter", "words around", |text| format!("This one is slow:\n\n{text}\nThanks,\nReader\n")),
    ("terminal", "prompts", in_terminal),
    ("PowerShell", "prompts", |text| format!("PS C:\\work> type t\n{text}PS C:\\work>\n")),
    ("Julia", "prompts", |text| {
        format!("julia> f(x) = x % 7\nf (generic function)\n\njulia> @code_llvm f(3)\n{text}\njulia>\n")
    }),
    ("a notebook", "prompts", |text| {
        format!("In [3]: module = build(\n   ...:     n = 4)\n\nOut[3]:\n{text}\nIn [4]:\n")
    }),
    ("Python", "prompts", |text| format!(">>> m = ir.Module()\n>>> print(m)\n{text}>>>\n")),
    ("a table's cell", "bars", |text| {
        each_line(text, |number, _| number.to_string()) + &format!("|\n{text}|\n---|---\n")
    }),
    ("a table's rows", "bars", |text| each_line(text, |_, line| format!("| {line} |"))),
    ("above a link", "words around", |text| format!("{text}\nWhy is this so slow?\nhttps://example.org/z/1\n")),
    ("patch", "diff", as_patch),
    ("added lines", "diff", |text| prefixed("+", text)),
    ("quoted", "quoting", |text| format!("On Monday, someone wrote:\n{}\nThanks, that helps.\n", prefixed("> ", text))),
    ("quoted twice", "quoting", |text| prefixed("> ", &prefixed("> ", text))),
    ("a quoted, fenced patch", "diff", |text| prefixed("> ", &fenced(&as_patch(text)))),
    ("cat -n", "line numbers", |text| each_line(text, |number, line| format!("{number:6}\t{line}"))),
    ("grep -n", "line numbers", |text| each_line(text, |number, line| format!("{}:{line}", number + 95))),
    ("a gutter", "line numbers", |text| each_line(text, |number, line| format!("{number:3} | {line}"))),
    ("a column", "line numbers", |text| each_line(text, |number, _| number.to_string()) + text),
    ("numbers between", "line numbers", |text| each_line(text, |number, line| format!("{number}\n{line}"))),
    ("prose", "words around", |text| format!("Hello all,\n\nthis one is slow:\n\n{text}\nWhat do you think of it?\n")),
    ("colours", "colours", |text| each_line(text, |_, line| format!("\x1b[0;32m{line}\x1b[m"))),
    ("no-break spaces", "", |text| text.replace("  ", "\u{a0}\u{a0}").replace(" = ", "\u{a0}= ")),
    ("lost indentation", "", |text| each_line(text, |_, line| line.trim_start().to_owned())),
    ("Windows", "", |text| format!("\u{feff}{}", fenced(text).replace('\n', "\r\n"))),
];
