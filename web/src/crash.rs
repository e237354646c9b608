//! What is left to do when the page itself panics.

use crate::change::Change;
use crate::document::Document;
use crate::drafts::Drafts;
use crate::{address, scripts};

/// Nothing of the page's state can be trusted now, so this starts from what is stored and from the editor.
pub fn report_panic(words: &str) {
    if let Some(source) = scripts::typed_source() {
        let mut drafts = Drafts::open();
        let shown = Document::at(address::note().as_deref(), address::read().ok(), &drafts);
        let (mut document, scene) = shown.unwrap_or_default();
        if document.request.source != source {
            document.change(Change::Text(source));
            document.store(&scene, &mut drafts);
            address::set_note(document.note().as_deref());
        }
    }
    scripts::show_crash(words);
}
