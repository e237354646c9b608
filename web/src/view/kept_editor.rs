//! An editor that outlasts its tab, so that its undo history does.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use crate::scripts::SourceEditor;

/// With the counts that it has been told of.
#[derive(Clone, Default)]
pub struct Kept(Rc<RefCell<Option<(SourceEditor, u32, u32)>>>);

impl PartialEq for Kept {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Kept {
    /// It counts from 0.
    pub fn reveal_line(&self, line: usize) {
        self.0.borrow().iter().for_each(|(editor, ..)| editor.reveal_line(line));
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub kept: Kept,
    /// As `web/js/source-editor.js` names it.
    pub kind: &'static str,
    pub text: String,
    /// How often another document was opened, and how often the page itself has replaced the text.
    pub opened: u32,
    #[prop_or_default]
    pub replaced: u32,
    /// As JSON. While they are absent, the editor moves those that it has.
    #[prop_or_default]
    pub underlines: Option<String>,
    /// Those that never ran, from 0, as JSON.
    #[prop_or_default]
    pub idle_lines: Option<String>,
    pub on_edit: Callback<String>,
}

#[component]
pub fn KeptEditor(
    &Props { ref kept, kind, ref text, opened, replaced, ref underlines, ref idle_lines, ref on_edit }: &Props,
) -> Html {
    let host = use_node_ref();
    use_effect_with((opened, replaced, underlines.clone(), idle_lines.clone()), {
        let (host, kept, text, on_edit) = (host.clone(), kept.clone(), text.clone(), on_edit.clone());
        move |(.., underlines, idle_lines)| {
            let (host, mut kept) = (host.cast().expect("the host is rendered"), kept.0.borrow_mut());
            let (editor, was_opened, was_replaced) = kept.get_or_insert_with(|| {
                let on_edit = Closure::<dyn Fn(String)>::new(move |text| on_edit.emit(text)).into_js_value();
                (SourceEditor::new(&host, kind, &on_edit), 0, 0)
            });
            editor.move_to(&host);
            if *was_opened != opened {
                editor.open(&text);
            } else if *was_replaced != replaced {
                editor.replace(&text, false);
            }
            (*was_opened, *was_replaced) = (opened, replaced);
            underlines.iter().for_each(|underlines| editor.underline(underlines));
            idle_lines.iter().for_each(|lines| editor.mark_idle(lines));
        }
    });
    html! { <div class="editor boxed" ref={host} /> }
}
