//! The table that tells a personality routine where a function's exceptions land, in the form that C++ and Rust share.

use crate::listing::Listing;
use crate::sections::{Content, Section};
use crate::symbols::Format;
use whyasm_ir::Symbol;

/// DWARF's ways to write an address: four bytes of distance, and the same to a word that holds the address.
const RELATIVE: u8 = 0x1b;
const INDIRECT: u8 = 0x80 | RELATIVE;
const OMITTED: u8 = 0xff;
const UNSIGNED_LEB: u8 = 1;

/// Which exceptions a landing pad is for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Action {
    pub is_cleanup: bool,
    /// A type's number, or a filter's, which is negative.
    pub selectors: Vec<i32>,
}

/// A block whose call may throw. Its code lies between the labels that [`call_label`] gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub place: usize,
    pub pad: usize,
    pub action: u32,
}

#[derive(Debug, Default)]
pub struct Handlers {
    personality: String,
    /// Numbered from 1. One without a name catches everything.
    types: Vec<Option<String>>,
    /// Lists of numbers of types, each ended by zero.
    filters: Vec<u8>,
    actions: Vec<Action>,
    /// In the order of the code.
    pub(crate) sites: Vec<Site>,
}

pub fn call_label(format: Format, function: usize, place: usize, is_end: bool) -> String {
    format!("{}{}{function}_{place}", format.private(), if is_end { "returned" } else { "invoke" })
}

fn append_leb(bytes: &mut Vec<u8>, mut value: i32, is_signed: bool) {
    let last = if is_signed { -64..64 } else { 0..128 };
    while !last.contains(&value) {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8 & 0x7f);
}

fn number_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

fn print_bytes(listing: &mut Listing, bytes: &[u8], meaning: &str) {
    if !bytes.is_empty() {
        listing.join(&["\t.byte\t", &bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")]);
        listing.comment(meaning);
    }
}

impl Handlers {
    pub(crate) fn add(&mut self, personality: String, action: Action) -> u32 {
        self.personality = personality;
        number_in(&mut self.actions, action) as u32
    }

    pub(crate) fn type_number(&mut self, name: Option<String>) -> i32 {
        number_in(&mut self.types, name) as i32 + 1
    }

    pub(crate) fn filter_number(&mut self, names: Vec<Option<String>>) -> i32 {
        let start = self.filters.len() as i32;
        for name in names {
            let number = self.type_number(name);
            append_leb(&mut self.filters, number, false);
        }
        self.filters.push(0);
        -1 - start
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// What follows `.cfi_startproc`.
    pub(crate) fn print_start(&self, listing: &mut Listing, function: usize, pointer_bytes: u32) {
        let private = listing.format.private();
        listing.line(format_args!("{private}func_begin{function}:"));
        // In 64 bits, Mach-O's assembler makes the stub itself.
        let (stub, is_direct) =
            (format!("{private}stub{function}_0"), listing.format == Format::MachO && pointer_bytes == 8);
        listing
            .line(format_args!("\t.cfi_personality {INDIRECT}, {}", if is_direct { &self.personality } else { &stub }));
        listing.line(format_args!("\t.cfi_lsda {RELATIVE}, {private}exception{function}"));
    }

    /// Each action as a chain of records, and one more than the offset at which it starts. Zero only cleans up.
    fn chains(&self) -> (Vec<u8>, Vec<usize>) {
        let mut bytes = Vec::new();
        let chain = |action: &Action| {
            let Some(last) = action.selectors.len().checked_sub(1) else { return 0 };
            let start = bytes.len() + 1;
            for (index, &selector) in action.selectors.iter().chain(action.is_cleanup.then_some(&0)).enumerate() {
                append_leb(&mut bytes, selector, true);
                bytes.push(u8::from(index < last + usize::from(action.is_cleanup)));
            }
            start
        };
        let starts = self.actions.iter().map(chain).collect();
        (bytes, starts)
    }

    pub(crate) fn print_table(&self, listing: &mut Listing, symbol: &Symbol, function: usize, pointer_bytes: u32) {
        let (format, (chains, starts)) = (listing.format, self.chains());
        let label = |name: &str| format!("{}{name}{function}", format.private());
        let mark = |listing: &mut Listing, name: &str| listing.join(&[&label(name), ":"]);
        let distance = |listing: &mut Listing, to: &str, from: &str| {
            listing.line(format_args!("\t.uleb128 {}-{}", label(to), label(from)))
        };
        Section::beside(symbol, Content::Exceptions).enter(listing);
        listing.join(&["\t.p2align\t2, 0x0"]);
        listing.line(format_args!("GCC_except_table{function}:"));
        mark(listing, "exception");
        print_bytes(listing, &[OMITTED, INDIRECT], "pads count from the function; types are reached through stubs");
        distance(listing, "types_end", "types_from");
        mark(listing, "types_from");
        print_bytes(listing, &[UNSIGNED_LEB], "each range: start, length, pad, action");
        distance(listing, "sites_end", "sites");
        mark(listing, "sites");
        // A call in no range would end the program when it throws, so the gaps are listed too.
        let (begin, mut reached) = (label("func_begin"), label("func_begin"));
        let mut range = |listing: &mut Listing, end: String, handling: &str| {
            listing.line(format_args!("\t.uleb128 {reached}-{begin}, {end}-{reached}, {handling}"));
            reached = end;
        };
        for site in &self.sites {
            range(listing, call_label(format, function, site.place, false), "0, 0");
            let handling = format!("{}_{}-{begin}, {}", label("BB"), site.pad, starts[site.action as usize]);
            range(listing, call_label(format, function, site.place, true), &handling);
        }
        range(listing, label("func_end"), "0, 0");
        mark(listing, "sites_end");
        print_bytes(listing, &chains, "actions: a selector, and the distance to the next");
        listing.join(&["\t.p2align\t2, 0x0"]);
        for (index, name) in self.types.iter().enumerate().rev() {
            let place = name.as_ref().map_or("0".to_owned(), |_| format!("{}_{}-.", label("stub"), index + 1));
            listing.join(&["\t.long\t", &place]);
            listing.comment(name.as_deref().unwrap_or("any type"));
        }
        mark(listing, "types_end");
        print_bytes(listing, &self.filters, "filters");

        // The linker merges equal personalities of a file, so their stubs must outlive any one comdat.
        Section::usual(Content::Data).enter(listing);
        listing.line(format_args!("\t.p2align\t{}, 0x0", pointer_bytes.ilog2()));
        let names = [Some(&self.personality)].into_iter().chain(self.types.iter().map(Option::as_ref));
        for (index, name) in names.enumerate().filter_map(|(index, name)| Some((index, name?))) {
            listing.line(format_args!("{}_{index}:", label("stub")));
            listing.join(&[if pointer_bytes == 8 { "\t.quad\t" } else { "\t.long\t" }, name]);
        }
    }
}
