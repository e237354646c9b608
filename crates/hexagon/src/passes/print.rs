//! Prints a function's packets, each with its bytes.

use super::encode::Encoded;
use crate::code::Code;
use crate::packet::write_sizes;
use crate::subtarget::Context;
use itoa::Buffer;
use whyasm_codegen::listing::Listing;

pub fn print(cx: &mut Context, code: &Code, listing: &mut Listing) {
    let (frame, Encoded { packets, words }) =
        (std::mem::take(&mut cx.state.frame), std::mem::take(&mut cx.state.encoded));
    if listing.unwinds && frame.exists() {
        listing.join(&["\t.cfi_def_cfa r30, 8"]);
        for (register, below) in frame.kept_registers() {
            listing.join(&["\t.cfi_offset r", Buffer::new().format(register), ", -", Buffer::new().format(below)]);
        }
    }
    let mut encoded = packets.iter().zip(&words);
    for (place, placed) in code.layout.iter().enumerate() {
        match placed.has_label {
            true => listing.join(&[&code.symbols[cx.state.first_label as usize + place], ":"]),
            false => listing.join(&["// %bb.", Buffer::new().format(place), ":"]),
        }
        let bundles = code.blocks[placed.block as usize].insts.split_inclusive(|item| item.ends.is_some());
        for (items, (packet, words)) in bundles.zip(&mut encoded) {
            listing.join(&["\t{"]);
            for item in items {
                listing.write_instruction(item.instruction.description(), item.origin, |text| {
                    text.push('\t');
                    item.instruction.write(&code.symbols, text);
                });
                if cx.journal.settings.explain {
                    listing.remark(&item.decisions);
                    listing.remark(cx.state.preference.take().as_slice());
                }
            }
            listing.illustrate(items.len(), || packet.picture(words, &code.symbols));
            packet.write_closing(words, &mut listing.text);
            listing.join(&[]);
        }
    }
    write_sizes(&packets, &mut listing.text);
    listing.join(&[]);
}
