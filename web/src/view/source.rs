//! The IR pane: the editor, and the diagnostics under it.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::closure::Closure;
use whyasm_core::{Diagnostic, DiagnosticKind, Request};
use yew::prelude::*;

use super::{count, prose};
use crate::answer::{Answer, Subject};
use crate::app::Cues;
use crate::editors::{SourceEditor, json_list};
use crate::places::{EditorRange, Places};

/// Pasting something that is not IR can raise an error on every line.
const MAX_LISTED: usize = 100;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub request: Rc<Request>,
    pub answer: Option<Rc<Answer>>,
    pub subject: Option<Subject>,
    pub cues: Cues,
    pub on_edit: Callback<String>,
}

pub struct SourcePane {
    host: NodeRef,
    editor: Option<SourceEditor>,
    /// What the editor has been told already.
    cues: Cues,
    marked: Option<(Option<Rc<Answer>>, Option<Subject>)>,
}

#[derive(Serialize)]
struct Underline<'a> {
    from: u32,
    to: u32,
    severity: &'static str,
    message: &'a str,
}

impl Component for SourcePane {
    /// Puts the cursor on a diagnostic.
    type Message = EditorRange;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { host: NodeRef::default(), editor: None, cues: Cues::default(), marked: None }
    }

    fn update(&mut self, _: &Context<Self>, range: EditorRange) -> bool {
        if let Some(editor) = &self.editor {
            editor.select(range.from, range.to);
        }
        false
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { request, answer, subject, cues, on_edit } = context.props();
        let editor = self.editor.get_or_insert_with(|| {
            let on_edit = on_edit.clone();
            let on_edit = Closure::<dyn Fn(String)>::new(move |text| on_edit.emit(text));
            SourceEditor::new(&self.host.cast().expect("the host is rendered"), &on_edit.into_js_value())
        });
        let told = std::mem::replace(&mut self.cues, *cues);
        if told.opened != cues.opened {
            editor.open(&request.source);
            self.marked = None;
        }
        // The places in an answer to older text are wrong. Until the next answer, the editor moves the marks it has.
        if answer.as_ref().is_some_and(|answer| answer.request.source != request.source) {
            self.marked = None;
            return;
        }
        let marked = Some((answer.clone(), *subject));
        if self.marked != marked {
            self.marked = marked;
            annotate(editor, &Places::new(&request.source), answer.as_deref(), *subject);
        }
        if told.reveal != cues.reveal {
            editor.reveal_marks();
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let answer = context.props().answer.as_ref();
        let diagnostics = answer.map_or(&[][..], |answer| &answer.report.diagnostics);
        let language = answer.map(|answer| answer.report.language).unwrap_or_default();
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        html! {
            <section class="pane source" aria-labelledby="source-title">
                <div class="pane-head">
                    <h2 id="source-title">{ language.title() }</h2>
                    <span class="errors" role="status">{ (errors > 0).then(|| count(errors, "error")) }</span>
                </div>
                <div class="editor" ref={&self.host} />
                if let Some(answer) = answer.filter(|_| !diagnostics.is_empty()) {
                    { list(diagnostics, &Places::new(&answer.request.source), &context.link().callback(|range| range)) }
                }
            </section>
        }
    }
}

fn annotate(editor: &SourceEditor, places: &Places, answer: Option<&Answer>, subject: Option<Subject>) {
    let diagnostics = answer.iter().flat_map(|answer| &answer.report.diagnostics);
    editor.underline(&json_list(diagnostics.filter_map(|diagnostic| {
        let EditorRange { from, to } = places.range(diagnostic.span?);
        Some(Underline { from, to, severity: severity(diagnostic), message: &diagnostic.message })
    })));
    let origins = answer.zip(subject).map_or(&[][..], |(answer, subject)| answer.origins(subject));
    editor.mark(&json_list(origins.iter().map(|&origin| places.range(origin))));
}

fn list(diagnostics: &[Diagnostic], places: &Places, go_to: &Callback<EditorRange>) -> Html {
    let item = |diagnostic: &Diagnostic| {
        let place = diagnostic.span.map(|span| {
            let ((line, column), range) = (places.line_and_column(span.start), places.range(span));
            let label = format!("Go to {line}:{column}");
            let onclick = go_to.reform(move |_| range);
            html! { <button aria-label={label} {onclick}>{ format!("{line}:{column}") }</button> }
        });
        html! {
            <li class={severity(diagnostic)}>
                <b>{ kind(diagnostic.kind) }</b>
                if let Some(symbol) = &diagnostic.symbol {
                    <code>{ format!("@{symbol}") }</code>
                }
                { place }
                <p>{ prose(&diagnostic.message) }</p>
            </li>
        }
    };
    html! {
        <ul class="diagnostics" aria-label="Diagnostics" tabindex="0">
            { for diagnostics.iter().take(MAX_LISTED).map(item) }
            if diagnostics.len() > MAX_LISTED {
                <li>{ format!("and {} more", diagnostics.len() - MAX_LISTED) }</li>
            }
        </ul>
    }
}

/// In CodeMirror's words.
fn severity(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.is_error() { "error" } else { "info" }
}

fn kind(kind: DiagnosticKind) -> &'static str {
    match kind {
        DiagnosticKind::Syntax => "Syntax error",
        DiagnosticKind::Invalid => "Invalid IR",
        DiagnosticKind::Unsupported => "Unsupported",
        DiagnosticKind::Target => "Not for this target",
        DiagnosticKind::Limit => "Past a limit",
        DiagnosticKind::Internal => "Internal error",
        DiagnosticKind::Note => "Note",
    }
}
