//! Runs assembly on one wave, for the judge.
//!
//! What an instruction does is taken from the instruction set, and the calling conventions from `llc`'s code.
//! Nothing here is shared with the back end but the table of instructions, so that a mistake is not made twice.

mod addresses;
mod admission;
mod alu;
mod angles;
mod atomic;
mod call;
mod convention;
mod decode;
mod dialect;
mod division;
mod execute;
mod float;
mod grid;
mod group;
mod hazards;
mod integer;
mod intrinsics;
mod kernel;
mod map;
mod memory;
mod outside;
mod routine;
mod transfer;
mod votes;
mod waits;
mod watch;
mod wave;

pub use dialect::DIALECT;

use crate::hardware::Chip;
use crate::reader::{Assembly, Content};
use decode::Op;
use rustc_hash::FxHashMap;
use std::ops::Range;
use whyasm_ir::interpreter::{Memory, View};
use whyasm_ir::{DataLayout, Symbol};
use whyasm_judge::cpu::{Image, Syntax};
use whyasm_judge::{Edits, Failure, Machine, Routine, Subject};

/// Its directives for data are those of the CPUs.
const SYNTAX: Syntax = Syntax { comment: ";", word_bytes: 2, brackets: &[] };

pub struct Emulator<'a> {
    chip: Chip,
    text: &'a str,
    assembly: Assembly<'a>,
    /// By statement; absent where a function ends.
    ops: Vec<Option<Result<Op<'a>, String>>>,
    /// By statement, and one more for the end.
    addresses: Vec<u64>,
    /// Why no assembler for this chip takes a statement.
    unreadable: FxHashMap<usize, String>,
}

impl<'a> Emulator<'a> {
    pub fn new(text: &'a str, chip: Chip) -> Self {
        let mut assembly = Assembly::read(text, chip);
        let mut unreadable = FxHashMap::default();
        let decode = |(at, content)| match content {
            Content::Instruction(instruction) => Some(Op::decode(*instruction, chip)),
            Content::Unreadable(reason) => Some(Err(unreadable.entry(at).or_insert(reason).clone())),
            Content::Obstacle(reason) => Some(Err(reason.to_owned())),
            Content::End => None,
        };
        let contents =
            assembly.statements.iter_mut().map(|statement| std::mem::replace(&mut statement.content, Content::End));
        let ops: Vec<_> = contents.enumerate().map(decode).collect();
        let mut addresses = vec![map::CODE];
        for (index, op) in ops.iter().enumerate() {
            addresses.push(addresses[index] + if let Some(Ok(op)) = op { op.bytes() } else { 4 });
        }
        Self { chip, text, assembly, ops, addresses, unreadable }
    }

    fn quote(&self, statement: usize) -> String {
        match self.assembly.statements.get(statement) {
            Some(found) if found.text.is_empty() || found.text.starts_with(".error") => format!("line {}", found.line),
            Some(found) => format!("line {}, `{}`", found.line, found.text),
            None => "the end of the text".to_owned(),
        }
    }
}

impl Machine for Emulator<'_> {
    fn layout(&self) -> &'static DataLayout {
        Chip::data_layout()
    }

    fn views(&self) -> Vec<(u32, View)> {
        map::views()
    }

    fn symbol_area(&self, space: u32) -> Option<Range<u64>> {
        matches!(space, map::FLAT | map::GLOBAL | map::CONSTANT).then_some(map::SYMBOLS)
    }

    fn edits(&self, symbols: &[(&Symbol, u64)], memory: &Memory) -> Edits {
        let has_variables = symbols.iter().any(|(symbol, _)| symbol.function().is_none());
        if has_variables { Image::read(self.text, &SYNTAX).edits(symbols, memory) } else { Edits::default() }
    }

    fn prepare<'s>(&'s self, subject: &'s Subject<'s>) -> Result<Vec<Box<dyn Routine + 's>>, String> {
        self.admit(subject)?;
        routine::prepare(self, subject)
    }
}

fn wrong<T>(what: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Wrong(what.into()))
}

fn unable<T>(why: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Unable(why.into()))
}
