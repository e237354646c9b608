//! What the fuzz targets share.

use whyasm_core::{DiagnosticKind, Language, Request, check, compile, presets};

const FUNCTION: &str =
    "define i32 @f(i32 %a, i32 %b) {\n  %p = mul i32 %a, 7\n  %s = add i32 %p, %b\n  ret i32 %s\n}\n";

fn on(target: &str, source: &str) -> Request {
    Request { source: source.to_owned(), target: Some(target.to_owned()), explain: true, ..Request::default() }
}

/// Every place in the report must lie in the text, and the engine may not blame itself.
pub fn lower(text: &str, language: Language, target: &str) {
    let report = compile(&Request { language: Some(language), verify: true, ..on(target, text) });
    let origins = report.instructions.iter().flat_map(|instruction| &instruction.origins);
    for span in report.diagnostics.iter().flat_map(|diagnostic| &diagnostic.span).chain(origins) {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?}");
    }
    assert_eq!(report.diagnostics.iter().find(|diagnostic| diagnostic.kind == DiagnosticKind::Internal), None);
}

/// The text's length chooses the target, so that plain files can be the seeds.
pub fn lower_anywhere(text: &str) {
    let presets = presets();
    lower(text, Language::Ir, &presets[text.len() % presets.len()].id);
}

pub fn emulate(assembly: &str, target: &str) {
    check(&on(target, FUNCTION), Some(assembly));
}

pub fn lower_with(rules: &str) {
    compile(&Request { rules: Some(rules.to_owned()), ..on("sse2", FUNCTION) });
}
