//! What the pane of the program reports: edits, clang's IR, and the line that is pointed at or chosen.

use wasm_bindgen::closure::Closure;
use yew::Callback;

use super::{Action, App};
use crate::change::Change;
use crate::pointing::Pointed;
use crate::scripts;

pub enum FromProgram {
    /// With the count of opened documents that the pane knew of, as clang's answer may come after the next one.
    Change(u32, Box<Change>),
    Busy(bool),
    /// A line, from 0.
    Choose(usize),
}

/// The kinds and their parts are those of `Report` in `web/js/later-loader.js`.
pub fn connect(act: &Callback<Action>) {
    let act = act.clone();
    let on_report = move |kind: String, number: Option<u32>, texts: Vec<String>| {
        let change = |change| Action::Program(FromProgram::Change(number.unwrap_or(0), Box::new(change)));
        let line = number.map(|line| line as usize);
        act.emit(match (kind.as_str(), &texts[..]) {
            ("edit", [program]) => change(Change::Program(serde_json::from_str(program).ok())),
            ("made", [ir, text, settings]) => {
                change(Change::Made { ir: ir.clone(), text: text.clone(), settings: settings.clone() })
            }
            ("busy", _) => Action::Program(FromProgram::Busy(number == Some(1))),
            ("choose", _) => Action::Program(FromProgram::Choose(line.unwrap_or(0))),
            _ => Action::Point(line.map(Pointed::Program)),
        });
    };
    scripts::watch_program(&Closure::<dyn Fn(String, Option<u32>, Vec<String>)>::new(on_report).into_js_value());
}

impl App {
    pub(super) fn take_from_program(&mut self, report: FromProgram) {
        match report {
            FromProgram::Change(opened, change) if opened == self.cues.opened => self.change(*change),
            FromProgram::Change(..) => {}
            FromProgram::Busy(is_busy) => self.is_making = is_busy,
            FromProgram::Choose(line) => {
                if let Some(subject) = self.current_answer().and_then(|answer| answer.best_of(&answer.ir_of(line))) {
                    self.choose(subject, None);
                }
                self.point(Some(Pointed::Program(line)));
            }
        }
        self.is_making &= self.document.request.program.is_some();
    }
}
