//! The IR pane: the editor, and the diagnostics under it.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::closure::Closure;
use whyasm_core::{Diagnostic, DiagnosticKind, Language, Request, Span};
use yew::prelude::*;

use super::controls::{Menu, option};
use super::{count, program, prose, slot};
use crate::answer::{Answer, Subject};
use crate::app::{Action, Cues};
use crate::change::Change;
use crate::places::{EditorRange, Places};
use crate::pointing::{Lit, Pointed};
use crate::scripts::{SourceEditor, json_list};

/// Pasting something that is not IR can raise an error on every line.
const MAX_LISTED: usize = 100;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub request: Rc<Request>,
    pub answer: Option<Rc<Answer>>,
    pub subject: Option<Subject>,
    pub lit: Rc<Lit>,
    pub cues: Cues,
    pub act: Callback<Action>,
}

pub struct SourcePane {
    host: NodeRef,
    editor: Option<SourceEditor>,
    /// What the editor has been told already.
    cues: Cues,
    underlined: Option<Rc<Answer>>,
}

#[derive(Serialize)]
pub struct Underline {
    pub range: EditorRange,
    pub severity: &'static str,
    pub message: String,
}

impl Component for SourcePane {
    /// Puts the cursor on a diagnostic.
    type Message = EditorRange;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self { host: NodeRef::default(), editor: None, cues: Cues::default(), underlined: None }
    }

    fn update(&mut self, _: &Context<Self>, range: EditorRange) -> bool {
        if let Some(editor) = &self.editor {
            editor.select(range.from, range.to);
        }
        false
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { request, answer, subject, lit, cues, act } = context.props();
        let editor = self.editor.get_or_insert_with(|| connect(&self.host, act));
        let told = std::mem::replace(&mut self.cues, *cues);
        if told.opened != cues.opened {
            editor.open(&request.source);
            self.underlined = None;
        } else if told.made != cues.made {
            // To undo clang's work would take the IR over, and give it the lines of an older text.
            editor.replace(&request.source, request.program.as_ref().is_some_and(|program| !program.is_detached));
        }
        // The places in an answer to older text are wrong. Until the next answer, the editor moves the marks it has.
        let Some(answer) = answer.as_ref().filter(|answer| answer.request.source == request.source) else { return };
        let ranges = |spans: &[Span]| json_list(spans.iter().map(|&span| answer.places.range(span)));
        if self.underlined.replace(answer.clone()).as_ref() != Some(answer) {
            editor.describe(answer.report.language == Language::Asm, &ranges(&answer.report.set_aside));
            editor.underline(&json_list(answer.report.diagnostics.iter().filter_map(|diagnostic| {
                let range = answer.places.range(diagnostic.span?);
                Some(Underline { range, severity: severity(diagnostic), message: diagnostic.message.clone() })
            })));
        }
        editor.mark(&ranges(subject.map_or(&[], |subject| answer.origins(subject))), &ranges(&lit.spans));
        if told.reveal_source != cues.reveal_source {
            editor.reveal_marks();
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { request, answer, act, .. } = context.props();
        let (answer, is_made) = (answer.as_ref(), request.program.as_ref().is_some_and(|it| !it.is_detached));
        let diagnostics = answer.map_or(&[][..], |answer| &answer.report.diagnostics);
        let language = answer.map(|answer| answer.report.language).unwrap_or_default();
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        html! {
            <section class={classes!("pane", "source", is_made.then_some("made"))} aria-labelledby="source-title">
                <div class="pane-head">
                    <h2 id="source-title">{ language.title() }</h2>
                    <span class="errors" role="status">{ (errors > 0).then(|| count(errors, "error")) }</span>
                    { slot(program::offer(request, answer.map(|answer| &answer.report), act)) }
                </div>
                { answer.and_then(|answer| run_lines(&answer.report.run_lines, context.props())) }
                <div class="editor" ref={&self.host} />
                if let Some(answer) = answer.filter(|_| !diagnostics.is_empty()) {
                    { list(diagnostics, &answer.places, &context.link().callback(|range| range)) }
                }
            </section>
        }
    }
}

fn connect(host: &NodeRef, act: &Callback<Action>) -> SourceEditor {
    let edit = act.reform(|text| Action::Change(Change::Text(text)));
    let choose = act.reform(|(line, column)| Action::ChooseSource(line, column));
    let point = act.reform(|line: Option<usize>| Action::Point(line.map(Pointed::Source)));
    let on_edit = Closure::<dyn Fn(String)>::new(move |text| edit.emit(text));
    let on_choose = Closure::<dyn Fn(usize, usize)>::new(move |line, column| choose.emit((line, column)));
    let on_point = Closure::<dyn Fn(Option<usize>)>::new(move |line| point.emit(line));
    let editor = SourceEditor::new(&host.cast().expect("the host is rendered"), "ir", &on_edit.into_js_value());
    editor.watch(&on_choose.into_js_value(), &on_point.into_js_value());
    editor
}

/// A test of LLVM's names its own targets.
fn run_lines(lines: &[String], Props { request, act, .. }: &Props) -> Option<Html> {
    let is_overridden = request.names_target() || request.features.is_some() && request.run_line.is_none();
    let chosen = request.run_line.filter(|&index| (index as usize) < lines.len()).unwrap_or(0);
    let value = if is_overridden { String::new() } else { chosen.to_string() };
    let on_choose = act.reform(|index: String| Action::Change(Change::RunLine(index.parse().unwrap_or(0))));
    let entry = |(index, flags): (usize, &String)| option(&index.to_string(), &format!("RUN: llc {flags}"));
    (!lines.is_empty()).then(|| html! {
        <div class="filters run-lines">
            <Menu label="RUN line to take the target from" {value} {on_choose}>
                <option value="" disabled=true>{ format!("Take the target from one of its {}", count(lines.len(), "RUN line")) }</option>
                { for lines.iter().enumerate().map(entry) }
            </Menu>
        </div>
    })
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
