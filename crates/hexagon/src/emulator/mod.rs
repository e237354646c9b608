//! Runs assembly, for the judge.
//!
//! Hexagon's assembly is algebra, so an instruction is run as the formula that its syntax spells, and only the
//! functions in it need a meaning. Nothing is shared with the back end but the table and its reader.

mod convention;
mod float;
mod formula;
mod functions;
mod intrinsics;
mod packet;
mod state;
#[cfg(test)]
mod tests;

use crate::pasted::read_instruction;
use crate::subtarget::DATA_LAYOUT;
use state::State;
use std::cell::OnceCell;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{ExternalCall, ListKind, Stop};
use whyasm_judge::cpu::{Flow, Image, Plan, Processor, Prototype, Roles, Space, Syntax, wrong};
use whyasm_judge::{Answer, Failure, World};
use whyasm_tables::meaning::Formula;

const SYNTAX: Syntax = Syntax { comment: "//", word_bytes: 4, brackets: &['{', '}'] };

pub struct Emulator<'a> {
    image: Image<'a>,
    /// Variable arguments come in registers too.
    is_musl: bool,
    /// By the statement that opens each. They are read when they first run.
    packets: Vec<OnceCell<Result<Packet, Failure>>>,
}

struct Packet {
    formulas: Vec<Formula>,
    /// What follows its `}`.
    marks: String,
    /// The statement after it.
    next: usize,
}

impl<'a> Emulator<'a> {
    pub fn new(text: &'a str) -> Self {
        let image = Image::read(text, &SYNTAX);
        Self { packets: image.statements.iter().map(|_| OnceCell::new()).collect(), image, is_musl: false }
    }

    pub fn under_musl(self, is_musl: bool) -> Self {
        Self { is_musl, ..self }
    }

    fn read_packet(&self, at: usize) -> Result<Packet, Failure> {
        let texts = || self.image.statements[at..].iter().map(|statement| statement.text);
        let (written, length): (Vec<_>, _) = match texts().position(|text| matches!(text, "}" | "")) {
            _ if texts().next() != Some("{") => (texts().take(1).collect(), 1),
            Some(end) if texts().nth(end) == Some("}") => (texts().take(end).skip(1).collect(), end + 1),
            _ => return wrong("the packet has no `}`"),
        };
        let marks = texts().nth(length).filter(|text| text.starts_with(':'));
        let formula = |text| read_formula(text).ok_or_else(|| Failure::Unable(format!("the emulator lacks `{text}`")));
        Ok(Packet {
            formulas: written.into_iter().map(formula).collect::<Result<_, _>>()?,
            marks: marks.unwrap_or_default().to_lowercase(),
            next: at + length + usize::from(marks.is_some()),
        })
    }
}

/// The assembler puts small data and long constants within reach of `gp`. Here every address is within reach.
fn read_formula(text: &str) -> Option<Formula> {
    let pooled = text.split_once("CONST").and_then(|(target, rest)| Some((target, rest.split_once('#')?.1)));
    let Some((target, value)) = pooled else {
        let (instruction, symbol) = read_instruction(&text.replace("gp+#", "##"))?;
        return formula::of(&instruction, symbol);
    };
    let formula = formula::of(&read_instruction(&format!("{target} #0"))?.0, None)?;
    Some(formula.with_value(value.trim_end().strip_suffix(')')?))
}

impl Processor for Emulator<'_> {
    type State = State;

    fn image(&self) -> &Image<'_> {
        &self.image
    }

    fn layout(&self) -> &'static DataLayout {
        &DATA_LAYOUT
    }

    fn roles(&self) -> &'static Roles {
        &convention::ROLES
    }

    fn list_kind(&self) -> ListKind {
        if self.is_musl { ListKind::OneBank } else { ListKind::UnnamedOnStack }
    }

    fn plan(&self, prototype: &Prototype) -> Result<Plan, String> {
        convention::plan(prototype, self.is_musl)
    }

    fn answer(&self, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
        intrinsics::answer(call, world)
    }

    fn step(&self, at: usize, state: &mut State, space: &mut Space) -> Result<Flow, Failure> {
        let packet = self.packets[at].get_or_init(|| self.read_packet(at)).as_ref().map_err(Failure::clone)?;
        packet::run(packet, at, state, space)
    }
}
