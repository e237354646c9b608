//! What lights up, in all three panes, for the thing under the pointer.

use whyasm_core::Span;

use crate::answer::{Answer, Subject, Within, any_overlap, overlap};

#[derive(Clone, Debug)]
pub enum Pointed {
    /// A line of the source, from 0.
    Source(usize),
    /// Likewise of the program that it was made of.
    Program(usize),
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
    fn of_ir(spans: Vec<Span>, answer: &Answer) -> Self {
        let subjects = answer.made_of(&spans);
        let behind = subjects.iter().flat_map(|&subject| answer.decisions(subject)).copied();
        let decisions = behind.filter(|&at| any_overlap(&answer.decision(at).origins, &spans)).collect();
        Self { spans, subjects, decisions }
    }

    pub fn by(pointed: Pointed, answer: &Answer) -> Option<Self> {
        match pointed {
            Pointed::Source(line) => {
                let line = answer.places.line(line);
                let mut lit = Self::of_ir(vec![line], answer);
                let origins = lit.subjects.iter().flat_map(|&subject| answer.origins(subject));
                lit.spans = origins.filter(|&&origin| overlap(origin, line)).copied().collect();
                lit.spans.dedup();
                Some(lit)
            }
            Pointed::Program(line) => Some(Self::of_ir(answer.ir_of(line), answer)),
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
