//! The metadata that a back end may need: what is named, what is attached to symbols, and what promises something of an
//! instruction. Debug information is read by `debug.rs`.

use crate::{ConstId, Module, Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MetadataId(pub u32);

#[derive(Clone, Debug)]
pub enum Metadata {
    Text(String),
    Value(ConstId),
    /// `!{...}`. Nodes may form cycles.
    Node(Vec<MetadataId>),
    /// `null`, debug information, or a node that the text lacks.
    Other,
}

/// `!name = !{...}`, or `!name !7` on a symbol.
#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: String,
    pub span: Span,
    pub value: MetadataId,
}

impl Symbol {
    pub fn attachment(&self, name: &str) -> Option<MetadataId> {
        self.attachments.iter().find(|attachment| attachment.name == name).map(|attachment| attachment.value)
    }
}

impl Module {
    /// The members of a node, and none for anything else.
    pub fn metadata_members(&self, id: MetadataId) -> &[MetadataId] {
        if let Metadata::Node(members) = &self.metadata[id.0 as usize] { members } else { &[] }
    }

    pub fn metadata_text(&self, id: MetadataId) -> Option<&str> {
        if let Metadata::Text(text) = &self.metadata[id.0 as usize] { Some(text) } else { None }
    }

    pub fn metadata_constant(&self, id: MetadataId) -> Option<ConstId> {
        if let Metadata::Value(constant) = self.metadata[id.0 as usize] { Some(constant) } else { None }
    }

    pub fn metadata_integer(&self, id: MetadataId) -> Option<u64> {
        self.uniform_integer(self.metadata_constant(id)?)
    }

    /// The nodes that are listed under a name, such as `llvm.printf.fmts`.
    pub fn named_metadata<'m>(&'m self, name: &'m str) -> impl Iterator<Item = MetadataId> + 'm {
        let lists = self.metadata_lists.iter().filter(move |list| list.name == name);
        lists.flat_map(|list| self.metadata_members(list.value)).copied()
    }

    /// The value of a module flag.
    pub fn flag(&self, name: &str) -> Option<MetadataId> {
        self.flags.iter().find(|flag| flag.name == name).map(|flag| flag.value)
    }

    pub fn integer_flag(&self, name: &str) -> Option<u64> {
        self.metadata_integer(self.flag(name)?)
    }

    pub fn text_flag(&self, name: &str) -> Option<&str> {
        self.metadata_text(self.flag(name)?)
    }
}
