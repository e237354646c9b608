//! A packet's slots and the fields of its duplex, for explanations.

use super::{Assembled, Word, slots};
use whyasm_rules::picture::{BitField, Packet, Picture};

impl Assembled {
    /// `encoded` are its words. A duplex is always the last.
    pub fn picture(&self, encoded: &[u32], symbols: &[String]) -> Picture {
        let text = |index: usize| self.packet.instructions[index].text(symbols);
        let (mut filled, mut shared_word) = (vec![None; 4], Vec::new());
        for (&word, slot) in self.words.iter().zip(slots::taken(&self.packet, &self.words, self.version)) {
            match word {
                Word::Plain(index) => filled[slot] = Some(text(index)),
                Word::Compound(first, _, jump) => filled[slot] = Some(format!("{}; {}", text(first), text(jump))),
                Word::Padding => filled[slot] = Some("nop".to_owned()),
                Word::Duplex([(high, upper), (low, lower)], class) => {
                    (filled[1], filled[0]) = (Some(text(high)), Some(text(low)));
                    let fields = [
                        (format!("class {class}, its upper bits"), 3),
                        (format!("slot 1, group {:?}: {}", upper.group, text(high)), 13),
                        ("00 marks a duplex".to_owned(), 2),
                        (format!("class {class}, its lowest bit"), 1),
                        (format!("slot 0, group {:?}: {}", lower.group, text(low)), 13),
                    ];
                    let mut rest = encoded.last().copied().unwrap_or(0);
                    for (label, width) in fields {
                        shared_word.push(BitField { label, width, value: rest >> (32 - width) });
                        rest <<= width;
                    }
                }
            }
        }
        Picture::Packet(Packet { slots: filled, bytes: 4 * encoded.len() as u32, shared_word })
    }
}
