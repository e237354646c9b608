//! Runs assembly in 64 or 32 bits and in either syntax, for the judge.
//!
//! It shares nothing with the back end, not even the table of instructions: `llc` uses many more than whyasm does.
//! Floats round to nearest and keep subnormals. Whatever the instruction set leaves undefined becomes garbage.

mod ciphers;
mod control;
mod convention;
mod convert;
mod described;
mod dialect;
mod flags;
mod float;
mod integer;
mod intrinsics;
mod lanes;
mod moves;
mod origin;
pub(crate) mod reader;
mod shuffle;
mod special;
mod state;
mod step;
mod strings;
mod vector;
mod x87;
mod xop;

pub use dialect::DIALECT;

use crate::Features;
use convention::Platform;
use described::Statement;
use reader::{Fault, Instruction, Setting};
use state::State;
use std::cell::OnceCell;
use std::ops::Range;
use step::Step;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{ExternalCall, ListKind, Stop};
use whyasm_judge::cpu::{Flow, Image, Part, Plan, Processor, Prototype, Roles, Space, Syntax, is_name, unable};
use whyasm_judge::{Answer, Failure, Subject, World};

const SYNTAX: Syntax = Syntax { comment: "#", word_bytes: 2, brackets: &[] };

pub struct Emulator<'a> {
    image: Image<'a>,
    platform: Platform,
    is_intel: bool,
    is_windows: bool,
    /// By statement. They are read when they are first needed.
    statements: Vec<OnceCell<Result<Statement<'a>, Fault>>>,
}

impl<'a> Emulator<'a> {
    pub fn new(text: &'a str, features: Features) -> Self {
        let image = Image::read(text, &SYNTAX);
        let texts = || image.statements.iter().filter(|it| it.obstacle().is_none()).map(|statement| statement.text);
        let has_sigil = |text: &str| text.split(['"', '\'']).next().is_some_and(|unquoted| unquoted.contains('%'));
        let is_intel = text.contains(".intel_syntax") || !texts().any(has_sigil) && texts().any(reader::shows_intel);
        let statements = image.statements.iter().map(|_| OnceCell::new()).collect();
        Self { image, platform: Platform::of(features), is_intel, is_windows: origin::is_for_windows(text), statements }
    }

    /// Disassemblers and compilers write no such number, and Intel's syntax has assemblers of both kinds.
    fn doubtful_number(&self, mut statements: Range<usize>) -> Option<String> {
        let is_doubtful = |word: &&str| {
            word.starts_with('0') && word.trim_start_matches('0').len() > 1 && word.bytes().all(|c| c.is_ascii_digit())
        };
        let words = |at: usize| self.image.statements[at].text.split(|c: char| !is_name(c));
        let (at, word) =
            statements.find_map(|at| Some((at, words(at).find(is_doubtful)?))).filter(|_| self.is_intel)?;
        Some(format!("at {}, `{word}` is octal to GNU's assembler and decimal to NASM", self.image.quote(at)))
    }

    /// Absent if it cannot be read, or only a comment tells its operands.
    pub(crate) fn instruction(&self, at: usize) -> Option<&Instruction<'a>> {
        if let Ok(Statement::Plain(instruction)) = self.statement(at) { Some(instruction) } else { None }
    }

    fn statement(&self, at: usize) -> &Result<Statement<'a>, Fault> {
        let (image, statement) = (&self.image, &self.image.statements[at]);
        let follows_rep = at > 0 && image.statements[at - 1].text.eq_ignore_ascii_case("rep");
        let setting = Setting { is_intel: self.is_intel, word: self.roles().word_bytes, image };
        let plain = || Instruction::read(statement.text, follows_rep, setting).map(Statement::Plain);
        self.statements[at].get_or_init(|| match statement.obstacle() {
            Some(_) => Err(Fault::Unknown("")),
            None => described::read(statement.text).unwrap_or_else(plain),
        })
    }
}

impl Processor for Emulator<'_> {
    type State = State;

    fn image(&self) -> &Image<'_> {
        &self.image
    }

    fn layout(&self) -> &'static DataLayout {
        &crate::subtarget::DATA_LAYOUTS[usize::from(self.platform.is_narrow)]
    }

    fn roles(&self) -> &'static Roles {
        self.platform.roles()
    }

    fn list_kind(&self) -> ListKind {
        if self.platform.is_narrow { ListKind::AllOnStack } else { ListKind::TwoBanks }
    }

    fn plan(&self, prototype: &Prototype) -> Result<Plan, String> {
        self.platform.plan(prototype)
    }

    fn objection(&self, subject: &Subject, statements: Range<usize>) -> Option<String> {
        self.misfit(subject, statements.clone()).or_else(|| self.doubtful_number(statements))
    }

    fn answer(&self, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
        intrinsics::answer(call, world)
    }

    fn part(&self, statement: &str) -> Part {
        let mut words =
            statement.split_whitespace().filter(|word| !matches!(*word, "data16" | "cs" | "notrack" | "bnd"));
        match words.next().unwrap_or_default().to_ascii_lowercase() {
            name if name.starts_with("nop") || name == "int3" => Part::Padding,
            name if name.starts_with('j') && !name.starts_with("jmp") => Part::Branch,
            _ => Part::Instruction,
        }
    }

    fn step(&self, at: usize, state: &mut State, space: &mut Space) -> Result<Flow, Failure> {
        let (word, flow) = (self.roles().word_bytes, Flow::Next(at + 1));
        match self.statement(at) {
            Ok(Statement::Plain(instruction)) => Step { instruction, state, space, at, word, flow }.run(),
            Ok(Statement::Described(shuffle)) => {
                shuffle.run(state);
                Ok(flow)
            }
            Err(fault) => unable(self.image.statements[at].obstacle().unwrap_or(fault.words())),
        }
    }
}
