//! A request and its answer as text for other tools. Whatever the source holds, it stays text there.

mod check_report;
mod markdown;

pub use check_report::{Evidence, check_report};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use std::fmt::{self, Write};
use whyasm_core::{Arrange, Decision, Language, Report, Request, brief};

/// Compiler Explorer is served through CloudFront, which refuses a longer address.
const MAX_ADDRESS_BYTES: usize = 8192;

const TARGET_ATTRIBUTES: [&str; 3] = ["\"target-cpu\"=\"", "\"target-features\"=\"", "\"tune-cpu\"=\""];

/// Markdown, with some of the report's decisions.
pub fn bug_report(request: &Request, report: &Report, decisions: &[&Decision], link: &str) -> String {
    let mut text = format!("whyasm {} for {}\n\n", report.version, report.target);
    let mut section = |title: &str, language: &str, body: &str| text += &markdown::section(title, language, body);
    let states = [(&request.disabled_rules, "off"), (&request.enabled_rules, "on")];
    let switched = states.iter().flat_map(|(rules, state)| rules.iter().map(move |id| format!("{id} is {state}\n")));
    let decision = |decision: &&Decision| {
        format!("{} {}: {}\n", decision.outcome.name(), report.rules[decision.rule as usize].id, decision.reason)
    };
    let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    section(report.language.title(), "llvm", &source_for_llvm(request, report));
    section("Switched rules", "text", &switched.collect::<String>());
    section("Edited rules", "text", request.rules.as_deref().unwrap_or_default());
    section("Assembly", "asm", &brief::code(&report.assembly));
    section("Errors", "text", &errors.map(|error| format!("{}\n", error.message)).collect::<String>());
    section("Decisions", "text", &decisions.iter().map(decision).collect::<String>());
    section("The same in LLVM", "sh", &format!("{} input.{}", command(report), report.language.extension()));
    text + &markdown::link("Open it in whyasm", link)
}

/// A test for `lit` and FileCheck that expects this assembly.
pub fn lit_test(request: &Request, report: &Report) -> String {
    let mark = ["; ", "# ", "// "][report.language as usize];
    // `lit` would run any other RUN line in the text, and FileCheck would heed its checks.
    let inert = |text: &str| {
        let words = ["RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "DEFINE:", "ALLOW_RETRIES:", "END."];
        let is_directive = |line: &&str| line.contains("CHECK") || words.iter().any(|word| line.contains(word));
        let lines = text
            .split(['\n', '\r'])
            .filter(|line| !(line.trim_start().starts_with([';', '#', '/']) && is_directive(line)));
        lines.flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let source = inert(&source_for_llvm(request, report));
    // What is left of such words is code, such as a label, so the checks take a prefix that the text lacks.
    let mut prefix = "CHECK".to_owned();
    while source.contains(&prefix) {
        prefix.push('X');
    }
    let choice = if prefix == "CHECK" { String::new() } else { format!(" --check-prefix={prefix}") };
    let mut text =
        format!("{mark}RUN: {} < %s | FileCheck{choice} %s\n{mark}END.\n\n", command(report).replace('%', "%%"));
    _ = writeln!(text, "{}\n", source.trim());

    let lines: Vec<&str> = report.assembly.lines().collect();
    let labels = report.functions.iter().map(|function| (function.line, true));
    let mut checked: Vec<_> = labels.chain(report.instructions.iter().map(|found| (found.line, false))).collect();
    checked.arrange_by_key(|&it| it);
    let mut previous = None;
    for (line, is_label) in checked {
        let whole = lines.get(line as usize).copied().unwrap_or_default();
        let code = whole.split(&format!(" {} ", report.comment_mark)).next().unwrap_or_default();
        let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
        let kind = match previous.replace((line, is_label)) {
            _ if is_label => "-LABEL",
            Some((before, false)) if before + 1 == line => "-NEXT",
            _ => "",
        };
        let literal = if code.contains("{{") || code.contains("[[") { "{LITERAL}" } else { "" };
        _ = writeln!(text, "{mark}{prefix}{kind}{literal}: {code}");
    }
    text
}

/// Why there is no address for Compiler Explorer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoAddress {
    NotIr,
    /// With the bytes that it would have.
    TooLong(usize),
}

impl fmt::Display for NoAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotIr => out.write_str("Compiler Explorer takes only LLVM IR"),
            Self::TooLong(bytes) => write!(
                out,
                "the address would have {bytes} characters, and Compiler Explorer takes {MAX_ADDRESS_BYTES}; \
                 shorten the IR, or paste it there"
            ),
        }
    }
}

/// An address at which Compiler Explorer runs `llc` on the same text.
pub fn compiler_explorer(request: &Request, report: &Report) -> Result<String, NoAddress> {
    if report.language != Language::Ir {
        return Err(NoAddress::NotIr);
    }
    let compiler = serde_json::json!({ "id": "llctrunk", "options": arguments(report) });
    let source = source_for_llvm(request, report);
    let session = serde_json::json!({ "id": 1, "language": "llvm", "source": source, "compilers": [compiler] });
    // The site inflates a state that starts with zlib's header, and Node reads either alphabet of base64.
    let deflated = compress_to_vec_zlib(serde_json::json!({ "sessions": [session] }).to_string().as_bytes(), 9);
    let address = format!("https://godbolt.org/clientstate/{}", URL_SAFE_NO_PAD.encode(deflated));
    if address.len() <= MAX_ADDRESS_BYTES { Ok(address) } else { Err(NoAddress::TooLong(address.len())) }
}

fn command(report: &Report) -> String {
    match report.language {
        Language::Asm => format!("llvm-mc {} -show-encoding", arguments(report).replace("-mtriple", "-triple")),
        Language::Mir => format!("llc {} -x mir -o -", arguments(report)),
        Language::Ir => format!("llc {} -o -", arguments(report)),
    }
}

/// A flag's value may come from the text or from a link, so it keeps only what no shell would act on.
fn arguments(report: &Report) -> String {
    let plain = |flag: &String| flag.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_=+,.".contains(c), "_");
    report.llc_flags.iter().map(plain).collect::<Vec<_>>().join(" ")
}

/// A chosen target overrides the text, and `llc`'s flags do not, so the text loses what it says of its target.
fn source_for_llvm(request: &Request, report: &Report) -> String {
    let source = report.cleaned_source.as_ref().unwrap_or(&request.source);
    if request.target.is_none() || report.language != Language::Ir {
        return source.clone();
    }
    let lines = source.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("target "));
    lines.map(without_target_attributes).collect()
}

fn without_target_attributes(line: &str) -> String {
    let mut rest = line.to_owned();
    for key in TARGET_ATTRIBUTES {
        while let Some((before, (_, after))) = rest.split_once(key).and_then(|(a, b)| Some((a, b.split_once('"')?))) {
            rest = [before.trim_end_matches(' '), after].concat();
        }
    }
    // LLVM refuses a group with nothing in it.
    if rest.starts_with("attributes") { rest.replace("{ }", "{ \"no-target\" }") } else { rest }
}
