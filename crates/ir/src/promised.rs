//! What the IR promises of a value. No code is chosen by it: it says on which inputs the code must be right.

use crate::{Body, ConstId, InstId, MetadataId};

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Promised {
    /// The first value, and the one after the last. It may wrap.
    pub range: Option<[ConstId; 2]>,
    /// How many bytes are `dereferenceable`, and `dereferenceable_or_null`.
    pub bytes: u32,
    pub bytes_unless_null: u32,
    /// `nofpclass`, as a mask of `llvm.is.fpclass`.
    pub excluded_classes: u16,
    /// `noundef`.
    pub is_defined: bool,
    pub is_nonnull: bool,
    pub is_returned: bool,
    /// `readnone`.
    pub is_unread: bool,
    /// `captures(none)` or `nocapture`.
    pub is_uncaptured: bool,
}

impl Promised {
    /// Of two ranges, this one's is kept.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            range: self.range.or(other.range),
            bytes: self.bytes.max(other.bytes),
            bytes_unless_null: self.bytes_unless_null.max(other.bytes_unless_null),
            excluded_classes: self.excluded_classes | other.excluded_classes,
            is_defined: self.is_defined | other.is_defined,
            is_nonnull: self.is_nonnull | other.is_nonnull,
            is_returned: self.is_returned | other.is_returned,
            is_unread: self.is_unread | other.is_unread,
            is_uncaptured: self.is_uncaptured | other.is_uncaptured,
        }
    }
}

/// Metadata that promises something of an instruction's result.
#[derive(Clone, Copy, Debug)]
pub struct Annotation {
    pub inst: InstId,
    pub kind: AnnotationKind,
    pub node: MetadataId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnnotationKind {
    Range,
    Defined,
    Nonnull,
    Align,
    ExcludedClasses,
    Bytes,
    BytesUnlessNull,
    Accuracy,
    Invariant,
    /// No promise, but advice: a branch on this condition would often be guessed wrongly.
    Unpredictable,
}

impl AnnotationKind {
    pub(crate) const WORDS: [(&str, Self); 10] = [
        ("!range", Self::Range),
        ("!noundef", Self::Defined),
        ("!nonnull", Self::Nonnull),
        ("!align", Self::Align),
        ("!nofpclass", Self::ExcludedClasses),
        ("!dereferenceable", Self::Bytes),
        ("!dereferenceable_or_null", Self::BytesUnlessNull),
        ("!fpmath", Self::Accuracy),
        ("!invariant.load", Self::Invariant),
        ("!unpredictable", Self::Unpredictable),
    ];
}

impl Body {
    pub fn annotations_of(&self, inst: InstId) -> &[Annotation] {
        let later = &self.annotations[self.annotations.partition_point(|it| it.inst.0 < inst.0)..];
        &later[..later.iter().take_while(|it| it.inst == inst).count()]
    }
}

impl crate::Module {
    /// The error that an instruction's `!fpmath` allows, in units of the last place.
    pub fn stated_error(&self, body: &Body, inst: InstId) -> Option<f32> {
        let annotation = body.annotations_of(inst).iter().find(|it| it.kind == AnnotationKind::Accuracy)?;
        let stated = self.metadata_constant(*self.metadata_members(annotation.node).first()?)?;
        let crate::ConstKind::Bits(words) = &self.constant(stated).kind else { return None };
        Some(f32::from_bits(*words.first()? as u32))
    }
}
