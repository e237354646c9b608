//! What the reader has typed, in `localStorage`.
//!
//! A tab writes text only over a draft that it made itself, and only the reader deletes one.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use web_sys::Storage;
use whyasm_core::{Request, Scene};

use crate::tab::{Tab, random_name};

/// It spares reading every draft. Two tabs can race to write it, so the keys are what says which drafts there are.
const INDEX_KEY: &str = "whyasm.drafts";
const KEY_PREFIX: &str = "whyasm.draft.";
const MAX_TITLE_CHARS: usize = 32;

/// A draft is stored as one object, with these fields beside its request's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    /// What was typed under Check.
    pub other_assembly: Option<String>,
    /// The rules as a link brought them.
    pub link_rules: Option<String>,
    /// Those that the reader discarded last.
    pub discarded_rules: Option<String>,
    /// The exercise that it answers, and the step, as a scene has them.
    pub exercise: Option<String>,
    pub lesson: Option<(String, usize)>,
    tab: String,
    edited: Time,
}

/// In milliseconds since 1970. Drafts of the first release have none.
type Time = Option<u64>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub title: String,
    #[serde(default)]
    pub edited: Time,
}

/// A draft as it was when this page last read or wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub key: String,
    pub is_this_tabs: bool,
    pub edited: Time,
}

pub struct Drafts {
    /// The one edited last comes first.
    pub entries: Vec<Entry>,
    /// Those that were deleted in this page, with their JSON.
    pub deleted: Vec<(Entry, String)>,
    /// The JSON of those that the browser would not store, by key.
    refused: BTreeMap<String, String>,
    tab: Tab,
}

impl Extras {
    pub fn new(scene: &Scene, link_rules: Option<String>, discarded_rules: Option<String>) -> Self {
        let Scene { other_assembly, exercise, lesson, .. } = scene.clone();
        let lesson = lesson.filter(|_| exercise.is_some());
        Self { other_assembly, link_rules, discarded_rules, exercise, lesson, ..Self::default() }
    }
}

impl Version {
    /// As the note on an address.
    pub fn note(&self) -> String {
        format!("{} {}", self.key, self.edited.unwrap_or(0))
    }

    /// No tab writes over what it knows only from a note.
    pub fn of_note(note: &str) -> Option<Self> {
        let (key, edited) = note.split_once(' ').filter(|(key, _)| key.starts_with(KEY_PREFIX))?;
        Some(Self { key: key.to_owned(), is_this_tabs: false, edited: edited.parse().ok().filter(|&time| time > 0) })
    }
}

impl Entry {
    /// In local time.
    pub fn date(&self) -> String {
        let Some(edited) = self.edited else { return "undated".to_owned() };
        let date = js_sys::Date::new(&(edited as f64).into());
        let (year, month, day) = (date.get_full_year(), date.get_month() + 1, date.get_date());
        format!("{year}-{month:02}-{day:02} {:02}:{:02}", date.get_hours(), date.get_minutes())
    }
}

impl Drafts {
    pub fn open() -> Self {
        let mut drafts = Self { entries: Vec::new(), deleted: Vec::new(), refused: BTreeMap::new(), tab: Tab::claim() };
        drafts.refresh();
        drafts
    }

    /// Takes in what other tabs have done.
    pub fn refresh(&mut self) {
        let stored = storage()
            .into_iter()
            .flat_map(|storage| (0..storage.length().unwrap_or(0)).filter_map(move |index| storage.key(index).ok()?));
        let mut keys: HashSet<_> = stored.filter(|key| key.starts_with(KEY_PREFIX)).collect();
        let indexed: Vec<Entry> =
            self.json(INDEX_KEY).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain(|entry| self.refused.contains_key(&entry.key));
        keys.retain(|key| !self.refused.contains_key(key));
        entries.extend(indexed.into_iter().filter(|entry| keys.remove(&entry.key)));
        entries.extend(keys.into_iter().filter_map(|key| {
            let (request, _, Version { edited, .. }) = self.load(&key)?;
            Some(Entry { key, title: title(&request), edited })
        }));
        entries.into_iter().for_each(|entry| self.list(entry));
    }

    pub fn are_all_stored(&self) -> bool {
        self.refused.is_empty()
    }

    pub fn load(&self, key: &str) -> Option<(Request, Extras, Version)> {
        let json = self.json(key)?;
        let extras: Extras = serde_json::from_str(&json).ok()?;
        let version = Version { key: key.to_owned(), is_this_tabs: extras.tab == self.tab.name, edited: extras.edited };
        Some((serde_json::from_str(&json).ok()?, extras, version))
    }

    /// Stores new text: over the last version if that is this tab's and nothing else has changed it, or else beside it.
    pub fn save(&mut self, last: Option<&Version>, request: &Request, extras: Extras) -> Version {
        let replaced = last.filter(|last| last.is_this_tabs && self.unchanged(last).is_some());
        let key = replaced.map_or_else(fresh_key, |last| last.key.clone());
        // Each version has a time of its own, whatever the clock does.
        let newest = self.entries.first().and_then(|entry| entry.edited).unwrap_or(0);
        let edited = Some((js_sys::Date::now() as u64).max(newest.saturating_add(1)));
        let json = json_of(request, &Extras { tab: self.tab.name.clone(), edited, ..extras });
        self.add(Entry { key: key.clone(), title: title(request), edited }, json);
        Version { key, is_this_tabs: true, edited }
    }

    /// Stores other settings for the same text, unless that has changed meanwhile.
    pub fn save_settings(&mut self, last: &Version, request: &Request) {
        if let Some(extras) = self.unchanged(last) {
            self.write(&last.key, json_of(request, &extras));
        }
    }

    pub fn delete(&mut self, key: &str) {
        let Some(index) = self.entries.iter().position(|entry| entry.key == key) else { return };
        let entry = self.entries.remove(index);
        self.deleted.extend(self.json(key).map(|json| (entry, json)));
        self.refused.remove(key);
        storage().map(|storage| storage.remove_item(key));
        // There may be room now.
        for (key, json) in std::mem::take(&mut self.refused) {
            self.write(&key, json);
        }
        self.write_index();
    }

    pub fn restore(&mut self, key: &str) {
        if let Some(index) = self.deleted.iter().position(|(entry, _)| entry.key == key) {
            let (entry, json) = self.deleted.remove(index);
            self.add(entry, json);
        }
    }

    fn unchanged(&self, last: &Version) -> Option<Extras> {
        serde_json::from_str(&self.json(&last.key)?).ok().filter(|stored: &Extras| stored.edited == last.edited)
    }

    fn add(&mut self, entry: Entry, json: String) {
        self.write(&entry.key, json);
        self.entries.retain(|other| other.key != entry.key);
        self.list(entry);
        self.write_index();
    }

    fn list(&mut self, entry: Entry) {
        let place = self.entries.partition_point(|other| other.edited >= entry.edited);
        self.entries.insert(place, entry);
    }

    fn json(&self, key: &str) -> Option<String> {
        self.refused.get(key).cloned().or_else(|| storage()?.get_item(key).ok()?)
    }

    fn write(&mut self, key: &str, json: String) {
        match storage().and_then(|storage| storage.set_item(key, &json).ok()) {
            Some(()) => self.refused.remove(key),
            None => self.refused.insert(key.to_owned(), json),
        };
    }

    fn write_index(&self) {
        let json = serde_json::to_string(&self.entries).expect("entries are plain data");
        storage().map(|storage| storage.set_item(INDEX_KEY, &json));
    }
}

fn json_of(request: &Request, extras: &Extras) -> String {
    let [request, extras] =
        [serde_json::to_string(request), serde_json::to_string(extras)].map(|json| json.expect("it is plain data"));
    format!("{},{}", &request[..request.len() - 1], &extras[1..])
}

fn fresh_key() -> String {
    format!("{KEY_PREFIX}{}", random_name())
}

/// The first function's name, or else the first line.
fn title(request: &Request) -> String {
    let source = request.program.as_ref().filter(|_| request.source.is_empty()).map_or(&request.source, |it| &it.text);
    let mut lines = source.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut definitions = lines.clone().filter(|line| line.starts_with("define"));
    let name = definitions.find_map(|line| line[line.find('@')?..].split('(').next());
    name.or_else(|| lines.next()).unwrap_or("Empty").chars().take(MAX_TITLE_CHARS).collect()
}

pub fn storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_named_after_its_first_function_or_line() {
        let title = |source: &str| title(&Request { source: source.to_owned(), ..Request::default() });
        assert_eq!(title("@g = global i8 0\ndefine i8 @first(i8 %x) {\ndefine i8 @second() {"), "@first");
        assert_eq!(title("\n  ; to do\ndefine"), "; to do");
        assert_eq!(title(" \n"), "Empty");
    }

    #[test]
    fn a_stored_draft_reads_as_its_request_and_as_its_extras() {
        let request = Request { source: "}{\"".to_owned(), ..Request::default() };
        let scene = Scene { other_assembly: Some("ret".to_owned()), ..Scene::default() };
        let json = json_of(&request, &Extras::new(&scene, None, None));
        assert_eq!(serde_json::from_str::<Request>(&json).unwrap(), request);
        assert_eq!(serde_json::from_str::<Extras>(&json).unwrap().other_assembly.as_deref(), Some("ret"));
    }
}
