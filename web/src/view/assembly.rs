//! The assembly: each run of instructions beside its caption, or each instruction beside the rule that made it.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::closure::Closure;
use whyasm_core::{Finding, Verdict};
use yew::prelude::*;

use super::controls::checkbox;
use super::count;
use super::verdicts::never_run;
use crate::answer::{Answer, Subject, Within};
use crate::app::{Action, Cues};
use crate::listing::{Listing, starts_run};
use crate::pointing::{Lit, Pointed};
use crate::protocol::{Reply, Verdicts};
use crate::scripts::AssemblyView;

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub answer: Option<Rc<Answer>>,
    pub subject: Option<Subject>,
    pub lit: Rc<Lit>,
    pub verdicts: Option<Rc<Verdicts>>,
    /// The figures of this answer.
    pub figures: Option<Rc<Reply>>,
    pub hidden: bool,
    pub directives: bool,
    pub rule_ids: bool,
    pub cues: Cues,
    pub act: Callback<Action>,
}

#[derive(Default)]
pub struct AssemblyEditor {
    host: NodeRef,
    view: Option<AssemblyView>,
    /// What the view has been told already.
    cues: Cues,
    listed: Option<(Rc<Answer>, bool)>,
    /// The view asks about the rows in sight as it draws them.
    shown: Rc<RefCell<Shown>>,
}

#[derive(Default)]
struct Shown {
    props: Option<Props>,
    rows: Vec<Option<Subject>>,
    lines: Vec<Option<usize>>,
}

impl Shown {
    /// A row's label, its tooltip, its class and its caption, as `web/js/assembly-view.js` takes them.
    fn describe(&self, row: usize) -> Option<Vec<String>> {
        let (subject, props) = (self.subject(row)?, self.props.as_ref()?);
        let answer = props.answer.as_ref()?;
        let function = &answer.report.functions[answer.function_of(subject)].name;
        let verdict = props.verdicts.as_ref().and_then(|verdicts| verdicts.on(function));
        let (label, tooltip, caption) = match subject {
            Subject::Function(_) => (verdict.map(agreement), "", None),
            Subject::Instruction(index) => {
                let maker = answer.made_by(subject).map(|decision| answer.rule_of(decision).id.clone());
                let instruction = &answer.report.instructions[index];
                let has_caption = !props.rule_ids && !instruction.caption.is_empty();
                let caption = (has_caption && starts_run(answer, index)).then(|| instruction.caption.replace('`', ""));
                (maker.filter(|_| !has_caption), instruction.description.as_str(), caption)
            }
        };
        let is_shared = |origin| props.subject.is_some_and(|chosen| answer.origins(chosen).contains(origin));
        let class = match subject {
            _ if props.lit.subjects.contains(&subject) => "lit",
            _ if answer.origins(subject).iter().any(is_shared) => "kin",
            _ => "",
        };
        let is_idle = verdict
            .is_some_and(|it| never_run(it).iter().any(|lines| lines.contains(&(answer.line(subject) as usize))));
        let (remark, mark) = if is_idle { (" It never ran in the check.", " never-ran") } else { ("", "") };
        let (tooltip, class) = ([tooltip, remark].concat(), [class, mark].concat());
        Some(vec![label.unwrap_or_default(), tooltip, class, caption.unwrap_or_default()])
    }

    /// The figure beside a row, and its tooltip.
    fn cost(&self, row: usize) -> Option<Vec<String>> {
        let Reply::Figures(figures, ..) = &**self.props.as_ref()?.figures.as_ref()? else { return None };
        let line = (*self.lines.get(row)?)? as u32;
        let (_, figure, words) = &figures[figures.binary_search_by_key(&line, |figure| figure.0).ok()?];
        Some(vec![figure.clone(), words.clone()])
    }

    fn subject(&self, row: usize) -> Option<Subject> {
        *self.rows.get(row)?
    }

    fn named(&self, row: usize) -> Option<Within<Subject>> {
        Some(Within::new(self.props.as_ref()?.answer.as_ref()?, self.subject(row)?))
    }
}

/// There is room only for the start of a verdict, or for what it lacks.
fn agreement(verdict: &Verdict) -> String {
    match (verdict.finding, verdict.coverage.as_ref().filter(|it| it.instructions_run < it.instructions)) {
        (Finding::Agrees, None) => format!("✓ agrees {}", verdict.detail.split(';').next().unwrap_or_default()),
        (Finding::Agrees, Some(it)) => format!("✓ agrees; {} of {} ran", it.instructions_run, it.instructions),
        (Finding::Differs, _) => "✗ differs from the IR".to_owned(),
        (Finding::NotRun, _) => "not run".to_owned(),
    }
}

impl Component for AssemblyEditor {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { answer, subject, cues, hidden, directives, act, .. } = context.props();
        let view = self.view.get_or_insert_with(|| connect(&self.host, &self.shown, act));
        let Some(answer) = answer else { return };
        self.shown.borrow_mut().props = Some(context.props().clone());
        let listed = Some((answer.clone(), *directives));
        let text = (self.listed != listed).then(|| {
            let (Listing { text, rows, lines }, mut shown) =
                (Listing::new(answer, *directives), self.shown.borrow_mut());
            (self.listed, shown.rows, shown.lines) = (listed, rows, lines);
            text
        });
        let row = self.shown.borrow().rows.iter().position(|row| row.is_some() && row == subject);
        view.show(text, row);
        if !hidden && std::mem::replace(&mut self.cues, *cues).reveal_line != cues.reveal_line {
            view.reveal_choice();
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { answer, hidden, directives, act, .. } = context.props();
        let report = answer.as_ref().map(|answer| &answer.report);
        let summary =
            report.map(|report| format!("{} for {}", count(report.instruction_count(), "instruction"), report.target));
        html! {
            <>
                <div class="facts" hidden={*hidden}>
                    <span class="summary">{ summary.as_deref().unwrap_or("Waiting for the engine…") }</span>
                    { checkbox("Directives", *directives, act.reform(|on| Action::show(move |scene| scene.directives = on))) }
                </div>
                <div class="editor" ref={&self.host} hidden={*hidden} />
            </>
        }
    }
}

fn connect(host: &NodeRef, shown: &Rc<RefCell<Shown>>, act: &Callback<Action>) -> AssemblyView {
    let on_row = |action: fn(Option<Within<Subject>>) -> Option<Action>| {
        let (shown, act) = (shown.clone(), act.clone());
        let handle = move |row: Option<usize>| {
            let subject = row.and_then(|row| shown.borrow().named(row));
            action(subject).into_iter().for_each(|action| act.emit(action));
        };
        Closure::<dyn Fn(Option<usize>)>::new(handle).into_js_value()
    };
    let on_choose = on_row(|subject| subject.map(Action::Choose));
    let on_point = on_row(|subject| Some(Action::Point(subject.map(Pointed::Line))));
    let [describe, cost] = [Shown::describe, Shown::cost].map(|tell| {
        let shown = shown.clone();
        Closure::<dyn Fn(usize) -> Option<Vec<String>>>::new(move |row| tell(&shown.borrow(), row)).into_js_value()
    });
    AssemblyView::new(&host.cast().expect("the host is rendered"), &describe, &cost, &on_choose, &on_point)
}
