//! The permalink, and the other ways out of the page.

use wasm_bindgen_futures::spawn_local;
use whyasm_core::{CodeView, Language, Permalink, PermalinkError, Request, Scene};
use whyasm_views::export;

use super::{Action, App};
use crate::document::{Origin, as_asked, have_same_texts};
use crate::focus::Focus;
use crate::{address, scripts};

/// Packing more than this would be felt between keystrokes, so the address waits for Share.
const MAX_FOLLOWED_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Export {
    Link,
    Frame,
    BugReport,
    LitTest,
    CompilerExplorer,
    Download,
    /// From an embedded page to the whole one.
    WholePage,
}

impl App {
    pub(super) fn permalink(&self) -> Permalink {
        let report = self.current_answer().map(|answer| &answer.report);
        let is_unlowered = self.scene.code == CodeView::Run && self.unlowered().is_some();
        let focus = match self.current_answer().zip(self.subject()).filter(|_| !is_unlowered) {
            Some((answer, subject)) => Focus::on(answer, subject).with_decision(answer, self.followed_decision()),
            None => self.focus.clone(),
        };
        let (input, steps, seeks_astray) = self.run();
        Permalink {
            scene: focus.within(Scene { input, steps, seeks_astray, ..self.scene.clone() }),
            ..Permalink::new(Request::clone(&self.document.request), report)
        }
    }

    /// The link that was opened, while the request is as that has it.
    pub(crate) fn unchanged_link(&self) -> Option<&Permalink> {
        let Origin::Link(link) = &self.document.origin else { return None };
        (link.request == *self.document.request).then_some(link)
    }

    pub(super) fn update_address(&mut self) {
        if let Some(fragment) = self.next_fragment() {
            self.write_address(&fragment);
        }
    }

    pub(super) fn hand_over(&mut self) {
        match self.next_fragment() {
            Some(fragment) => self.handover.leave(self.document.note(), fragment),
            None => self.handover.leave(address::note(), address::fragment()),
        }
    }

    /// What the address should hold, unless it is to stay as it is.
    fn next_fragment(&self) -> Option<String> {
        if !self.is_touched || self.document.origin == Origin::Nowhere {
            return None;
        }
        let link = || match self.unchanged_link() {
            // A reload should still say what has changed since.
            Some(link) => Permalink { scene: self.permalink().scene, ..link.clone() },
            None => self.permalink(),
        };
        let request = &*self.document.request;
        let encoded = || link().encode().unwrap_or_default();
        if request.source.len() <= MAX_FOLLOWED_BYTES {
            return Some(encoded());
        }
        // A long link that is there already follows the settings, and goes once the text has changed.
        let shown = address::read().ok().map(|shown| as_asked(shown.request)).filter(|shown| shown != request)?;
        Some(if have_same_texts(&shown, request) { encoded() } else { String::new() })
    }

    fn write_address(&mut self, fragment: &str) {
        self.handover.mark_address();
        address::write(self.document.note().as_deref(), fragment);
    }

    pub(super) fn export(&mut self, kind: Export) {
        self.bad_link = None;
        if self.current_answer().is_none() && ![Export::Link, Export::Frame, Export::WholePage].contains(&kind) {
            return self.say("The engine has not answered yet.".to_owned());
        }
        match self.exported(kind) {
            Ok(Some((text, noun))) => self.copy(kind, text, noun),
            Ok(None) => {}
            Err(error) => self.say(format!("Not shared: {error}.")),
        }
    }

    pub(super) fn copy(&self, kind: Export, text: String, noun: &'static str) {
        let act = self.act.clone();
        spawn_local(async move {
            act.emit(Action::Toast(match kind {
                _ if address::copy(&text).await => format!("{noun} copied."),
                Export::Link => "The link is in the address bar: copy it from there.".to_owned(),
                _ => {
                    scripts::download("whyasm.txt", &text);
                    format!("{noun} downloaded, as the clipboard cannot be used here.")
                }
            }));
        });
    }

    /// Carries it out, or gives the text to copy and its name.
    fn exported(&mut self, kind: Export) -> Result<Option<(String, &'static str)>, PermalinkError> {
        let fragment = || self.permalink().encode();
        let visit = |address: &str| {
            _ = gloo::utils::window().open_with_url_and_target_and_features(address, "_blank", "noopener,noreferrer")
        };
        match (kind, self.current_answer()) {
            (Export::Link, _) => {
                let fragment = fragment()?;
                self.write_address(&fragment);
                return Ok(Some((address::link(&fragment), "Link")));
            }
            (Export::Frame, _) => return Ok(Some((address::frame(&fragment()?), "Embedding code"))),
            (Export::WholePage, _) => visit(&address::link(&fragment()?)),
            (_, None) => {}
            (Export::BugReport, Some(answer)) => {
                if let Some(other) = self.other_assembly().filter(|_| answer.report.language == Language::Ir) {
                    return self.start_report(other.to_owned()).map(|()| None);
                }
                let chosen = self.chosen.iter().flat_map(|(_, ranking)| ranking.in_sight());
                let indices = chosen.chain(answer.report.refusals.iter().copied());
                let decisions: Vec<_> = indices.map(|index| answer.decision(index)).collect();
                let text =
                    export::bug_report(&answer.request, &answer.report, &decisions, &address::link(&fragment()?));
                return Ok(Some((text, "Bug report")));
            }
            (Export::LitTest, Some(answer)) => {
                return Ok(Some((export::lit_test(&answer.request, &answer.report), "Test")));
            }
            (Export::CompilerExplorer, Some(answer)) => {
                match export::compiler_explorer(&answer.request, &answer.report) {
                    Ok(address) => visit(&address),
                    Err(reason) => self.say(format!("Not opened: {reason}.")),
                }
            }
            (Export::Download, Some(answer)) => {
                let language = if answer.report.language == Language::Mir { Language::Mir } else { Language::Asm };
                scripts::download(&format!("whyasm.{}", language.extension()), &answer.report.assembly);
            }
        }
        Ok(None)
    }
}
