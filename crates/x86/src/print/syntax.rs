//! AT&T's syntax and Intel's.

use super::spelling::{Address, Argument, Spelt, Symbolic};
use crate::address::SEGMENTS;
use crate::registers;
use itoa::Buffer;
use whyasm_codegen::text::Append;

const INTEL_SIZES: [&str; 6] = ["byte", "word", "dword", "qword", "xmmword", "ymmword"];
const INTEL_WORDS: &str = "ah bh ch dh cs ds es ip eip rip st ptr offset short and or xor not shl shr mod eq ne lt le gt ge \
                           fword tbyte xword mmword zmmword oword float double long length size type flags";

/// Whether Intel's syntax would take a symbol of this name for something else.
pub fn is_intel_word(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_numbered = |start: &str| name.strip_prefix(start).is_some_and(|rest| rest.parse::<u8>().is_ok());
    registers::is_name(&name)
        || INTEL_WORDS.split_whitespace().chain(INTEL_SIZES).chain(SEGMENTS).any(|word| word == name)
        || ["xmm", "ymm", "zmm", "mm", "tmm", "k", "r", "cr", "dr", "db"].into_iter().any(is_numbered)
}

impl Symbolic<'_> {
    fn write(self, text: &mut String) {
        text.put(&[self.name, self.suffix]);
        if self.offset > 0 && !self.name.is_empty() {
            text.push('+');
        }
        if self.name.is_empty() || self.offset != 0 {
            text.put_number(self.offset);
        }
    }

    fn is_zero(self) -> bool {
        self.name.is_empty() && self.offset == 0
    }
}

impl Address<'_> {
    fn write_att(&self, text: &mut String) {
        self.segment.inspect(|segment| text.put(&["%", segment, ":"]));
        let has_register = self.base.or(self.index).is_some();
        if !has_register || !self.displacement.is_zero() {
            self.displacement.write(text);
        }
        if has_register {
            text.push('(');
            self.base.inspect(|base| text.put(&["%", base]));
            self.index.inspect(|index| text.put(&[",%", index]));
            if self.scale != 1 {
                text.put(&[",", Buffer::new().format(self.scale)]);
            }
            text.push(')');
        }
    }

    fn write_intel(&self, text: &mut String) {
        self.bytes.checked_ilog2().inspect(|&size| text.put(&[INTEL_SIZES[size.min(5) as usize], " ptr "]));
        self.segment.inspect(|segment| text.put(&[segment, ":"]));
        text.put(&["[", self.base.unwrap_or("")]);
        if let Some(index) = self.index {
            text.push_str(if self.base.is_some() { " + " } else { "" });
            // Without its scale, a lone index would be read as a base.
            if self.scale != 1 || self.base.is_none() {
                text.put(&[Buffer::new().format(self.scale), "*"]);
            }
            text.push_str(index);
        }
        match self.displacement {
            alone if self.base.or(self.index).is_none() => alone.write(text),
            Symbolic { name: "", offset: 0, .. } => {}
            Symbolic { name: "", offset: offset @ ..0, .. } => text.put(&[" - ", Buffer::new().format(-offset)]),
            added => {
                text.push_str(" + ");
                added.write(text);
            }
        }
        text.push(']');
    }
}

impl Spelt<'_> {
    fn write_mnemonic(&self, text: &mut String, start: &str) {
        if self.is_untracked {
            text.push_str("notrack\t\t");
        }
        if self.is_locked {
            text.push_str("lock\t\t");
        }
        if self.gains_v {
            text.push('v');
        }
        text.put(&[start, self.condition, self.end]);
    }

    pub fn write_att(&self, text: &mut String) {
        self.write_mnemonic(text, self.start);
        text.put(&self.letters);
        for (place, argument) in self.arguments.iter().rev().enumerate() {
            if place == 0 {
                text.push('\t')
            } else {
                text.push_str(", ")
            }
            if self.is_indirect {
                text.push('*');
            }
            match argument {
                Argument::Register(name) => text.put(&["%", name]),
                Argument::Memory(address) => address.write_att(text),
                Argument::Target(target) => target.write(text),
                Argument::Immediate(value) => {
                    text.push('$');
                    value.write(text);
                }
            }
        }
    }

    pub fn intel_start(&self) -> &'static str {
        match self.letters {
            ["l", "q"] => "movsxd",
            _ => self.row.intel.unwrap_or(self.start),
        }
    }

    pub fn write_intel(&self, text: &mut String) {
        self.write_mnemonic(text, self.intel_start());
        for (place, argument) in self.arguments.iter().enumerate() {
            text.push_str(if place == 0 { "\t" } else { ", " });
            match argument {
                Argument::Register(name) => text.push_str(name),
                Argument::Memory(address) => address.write_intel(text),
                Argument::Target(target) => target.write(text),
                Argument::Immediate(value) => {
                    text.push_str(if value.name.is_empty() { "" } else { "offset " });
                    value.write(text);
                }
            }
        }
    }
}
