//! What lights up, in all three panes, for the thing under the pointer.

use whyasm_core::Span;

use crate::answer::{Answer, Subject, Within, overlap};

#[derive(Clone, Debug)]
pub enum Pointed {
    /// A line of the source, from 0.
    Source(usize),
    Line(Within<Subject>),
    Decision(Within<u32>),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lit {
    pub spans: Vec<Span>,
    pub subjects: Vec<Subject>,
    pub decisions: Vec<u32>,
}

impl Lit {
    pub fn by(pointed: Pointed, answer: &Answer) -> Option<Self> {
        match pointed {
            Pointed::Source(line) => {
                let line = answer.places.line(line);
                let is_on_line = |span: &&Span| overlap(**span, line);
                let subjects: Vec<_> = answer.made_of(line).collect();
                let mut spans: Vec<_> =
                    subjects.iter().flat_map(|&subject| answer.origins(subject)).filter(is_on_line).copied().collect();
                spans.dedup();
                let behind = subjects.iter().flat_map(|&subject| answer.decisions(subject)).copied();
                let decisions = behind.filter(|&at| answer.decision(at).origins.iter().any(|span| is_on_line(&span)));
                Some(Self { spans, decisions: decisions.collect(), subjects })
            }
            Pointed::Line(subject) => subject.of(answer).map(|subject| Self {
                spans: answer.origins(subject).to_vec(),
                subjects: vec![subject],
                decisions: answer.decisions(subject).to_vec(),
            }),
            Pointed::Decision(index) => index.of(answer).map(|index| Self {
                spans: answer.decision(index).origins.clone(),
                subjects: answer.shaped_by(index).collect(),
                decisions: vec![index],
            }),
        }
    }
}
