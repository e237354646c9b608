//! Runs AT&T assembly in 64 or 32 bits, for the judge.
//!
//! It shares nothing with the back end, not even the table of instructions: `llc` uses many more than whyasm does.
//! Floats round to nearest and keep subnormals. Whatever the instruction set leaves undefined becomes garbage.

mod ciphers;
mod control;
mod convention;
mod convert;
mod flags;
mod float;
mod integer;
mod intrinsics;
mod lanes;
mod moves;
mod reader;
mod shuffle;
mod special;
mod state;
mod step;
mod strings;
mod vector;
mod x87;
mod xop;

use crate::Features;
use convention::Platform;
use reader::Instruction;
use state::State;
use std::cell::OnceCell;
use step::Step;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{ExternalCall, ListKind, Stop};
use whyasm_judge::cpu::{Flow, Image, Plan, Processor, Prototype, Roles, Space, Syntax, unable};
use whyasm_judge::{Answer, Failure, World};

const SYNTAX: Syntax = Syntax { comment: "#", word_bytes: 2, brackets: &[] };

pub struct Emulator<'a> {
    image: Image<'a>,
    platform: Platform,
    is_intel: bool,
    /// By statement. They are read when they first run.
    instructions: Vec<OnceCell<Option<Instruction<'a>>>>,
}

impl<'a> Emulator<'a> {
    pub fn new(text: &'a str, features: Features) -> Self {
        let image = Image::read(text, &SYNTAX);
        let instructions = image.statements.iter().map(|_| OnceCell::new()).collect();
        Self { image, platform: Platform::of(features), is_intel: text.contains(".intel_syntax"), instructions }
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
        if self.is_intel {
            Err("the emulator reads only AT&T syntax".to_owned())
        } else {
            self.platform.plan(prototype)
        }
    }

    fn answer(&self, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
        intrinsics::answer(call, world)
    }

    fn step(&self, at: usize, state: &mut State, space: &mut Space) -> Result<Flow, Failure> {
        let statements = &self.image.statements;
        let follows_rep = at > 0 && statements[at - 1].text == "rep";
        let Some(instruction) =
            self.instructions[at].get_or_init(|| Instruction::read(statements[at].text, follows_rep))
        else {
            return unable("the emulator cannot read its operands");
        };
        Step { instruction, state, space, at, word: self.roles().word_bytes, flow: Flow::Next(at + 1) }.run()
    }
}
