//! The assembly pane: each instruction beside the rule that made it.

use std::rc::Rc;

use wasm_bindgen::closure::Closure;
use whyasm_core::Language;
use yew::prelude::*;

use super::count;
use crate::answer::{Answer, Subject};
use crate::app::Cues;
use crate::editors::{AssemblyView, json_list};
use crate::listing::Listing;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub answer: Option<Rc<Answer>>,
    pub subject: Option<Subject>,
    pub busy: bool,
    pub cues: Cues,
    /// Shown when there is no assembly.
    pub instead: Option<Html>,
    pub on_choose: Callback<Subject>,
}

#[derive(Default)]
pub struct AssemblyPane {
    host: NodeRef,
    view: Option<AssemblyView>,
    directives: bool,
    /// What the view has been told already.
    cues: Cues,
    listed: Option<(Rc<Answer>, bool)>,
    rows: Vec<Option<Subject>>,
}

pub enum Message {
    ChooseRow(usize),
    ToggleDirectives,
}

impl Component for AssemblyPane {
    type Message = Message;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::ChooseRow(row) => {
                if let Some(&Some(subject)) = self.rows.get(row) {
                    context.props().on_choose.emit(subject);
                }
                false
            }
            Message::ToggleDirectives => {
                self.directives = !self.directives;
                true
            }
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { answer, subject, cues, .. } = context.props();
        let view = self.view.get_or_insert_with(|| {
            let link = context.link().clone();
            let on_choose = Closure::<dyn Fn(usize)>::new(move |row| link.send_message(Message::ChooseRow(row)));
            AssemblyView::new(&self.host.cast().expect("the host is rendered"), &on_choose.into_js_value())
        });
        let Some(answer) = answer else { return };
        let listed = Some((answer.clone(), self.directives));
        if self.listed != listed {
            let Listing { text, rows } = Listing::new(answer, self.directives);
            let label = |subject| answer.made_by(subject).map_or("", |decision| &answer.rule_of(decision).id);
            view.show(&text, &json_list(rows.iter().map(|row| row.map(label))));
            (self.listed, self.rows) = (listed, rows);
        }
        view.choose(self.rows.iter().position(|row| row.is_some() && row == subject));
        if std::mem::replace(&mut self.cues, *cues).reveal != cues.reveal {
            view.reveal_choice();
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { answer, busy, instead, .. } = context.props();
        let summary = answer.as_ref().map(|answer| &answer.report).filter(|report| !report.functions.is_empty());
        let summary =
            summary.map(|report| format!("{} for {}", count(report.instructions.len(), "instruction"), report.target));
        let is_mir = answer.as_ref().is_some_and(|answer| answer.report.language == Language::Mir);
        let onchange = context.link().callback(|_| Message::ToggleDirectives);
        html! {
            <section class="pane assembly" aria-labelledby="assembly-title" aria-busy={busy.to_string()}>
                <div class="pane-head">
                    <h2 id="assembly-title">{ if is_mir { "After the pass" } else { "Assembly" } }</h2>
                    <span class="summary">{ summary }</span>
                    <label><input type="checkbox" checked={self.directives} {onchange} />{ "Directives" }</label>
                </div>
                <div class="editor" ref={&self.host} hidden={instead.is_some()} />
                if let Some(instead) = instead {
                    <div class="pane-body">{ instead.clone() }</div>
                }
            </section>
        }
    }
}
