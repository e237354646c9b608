//! Makes clang's IR fit to read and to share, and leaves its meaning alone.
//!
//! Values take the names of the variables that they hold. Of the debug information, which is most of the text and in
//! C++ has thousands of lines, only a table of lines stays. LLVM's own tools take the result.

mod metadata;
mod names;

use metadata::Metadata;
use rustc_hash::FxHashMap;
use whyasm_ir::{DebugInfo, Lexer, Place, Span, Token, TokenKind};

/// How the lines start that tell a back end nothing, or that are written anew.
const DROPPED: [&str; 4] = ["#dbg_", "; Function Attrs:", "; ModuleID", "!llvm.dbg.cu "];
/// Clang gives each OpenCL kernel a twin with this before its name, for other kernels to call.
const TWIN: &str = "__clang_ocl_kern_imp_";

pub fn tidied(ir: &str) -> String {
    if ir.len() > whyasm_ir::MAX_TEXT_BYTES {
        return ir.to_owned();
    }
    let ir = &names::renamed(&without_twins(ir));
    let DebugInfo { file, places, .. } = DebugInfo::read(ir);
    let places: FxHashMap<u32, Place> = places.into_iter().map(|it| (it.span.end, it)).collect();
    let (mut metadata, mut tidy, mut start) = (Metadata::of(ir, file), String::with_capacity(ir.len() / 2), 0);
    for line in ir.split_inclusive('\n') {
        let span = Span { start, end: start + line.len() as u32 };
        start = span.end;
        let is_debug_call = tokens(ir, span).any(|token| token.span.text(ir).starts_with("@llvm.dbg."));
        let is_dropped = DROPPED.iter().any(|start| line.trim_start().starts_with(start));
        let is_needless_gap = line.trim().is_empty() && (tidy.is_empty() || tidy.ends_with("\n\n"));
        if !(is_dropped || is_debug_call || is_needless_gap || metadata::definition(line).is_some()) {
            tidy += &metadata.rewritten(span, &places);
        }
    }
    tidy + &metadata.definitions()
}

fn tokens(text: &str, span: Span) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text, span);
    std::iter::from_fn(move || Some(lexer.next_token()).filter(|token| token.kind != TokenKind::End))
}

/// Without the twins that nothing calls, each of which would show a kernel's code a second time.
fn without_twins(ir: &str) -> String {
    let is_unused = |line: &str| {
        let name = line.find(&format!("@{TWIN}")).and_then(|at| line[at..].split_inclusive('(').next());
        line.starts_with("define ") && name.is_some_and(|name| ir.matches(name).count() == 1)
    };
    let mut is_within = false;
    let is_kept = |line: &&str| {
        let is_dropped = is_within || is_unused(line);
        is_within = is_dropped && !line.starts_with('}');
        !is_dropped
    };
    let kept: String = ir.split_inclusive('\n').filter(is_kept).collect();
    // Where a twin was inlined, a block has its name.
    let (mut text, mut done) = (String::new(), 0);
    for token in tokens(&kept, Span { start: 0, end: kept.len() as u32 }) {
        let is_block = matches!(token.kind, TokenKind::Local | TokenKind::Label);
        if is_block && token.name_span().text(&kept).starts_with(TWIN) {
            text += &kept[done..token.name_span().start as usize];
            done = token.name_span().start as usize + TWIN.len();
        }
    }
    text + &kept[done..]
}
