//! Runs assembly, for the judge.
//!
//! Hexagon's assembly is algebra, so an instruction is run as the formula that its syntax spells, and only the
//! functions in it need a meaning. Nothing is shared with the back end but the table and its reader.

mod convention;
mod dialect;
mod float;
mod formula;
mod functions;
mod intrinsics;
mod legality;
mod packet;
mod state;
#[cfg(test)]
mod tests;

pub use dialect::DIALECT;

use crate::packet::Assembled;
use crate::pasted::parse_instruction;
use crate::subtarget::DATA_LAYOUT;
use state::State;
use std::cell::OnceCell;
use std::ops::Range;
use whyasm_ir::DataLayout;
use whyasm_ir::interpreter::{ExternalCall, ListKind, Stop};
use whyasm_judge::cpu::{Flow, Image, Part, Plan, Processor, Prototype, Roles, Space, Syntax, unable};
use whyasm_judge::{Answer, Failure, Subject, World};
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

/// A packet as text.
struct Written<'a> {
    instructions: Vec<&'a str>,
    marks: String,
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

    fn written(&self, at: usize) -> Result<Written<'a>, Failure> {
        let texts = || self.image.statements[at..].iter().map(|statement| statement.text);
        let is_border = |text| matches!(text, "{" | "}" | "");
        let (instructions, length): (Vec<_>, _) = match texts().next() {
            Some("{") => match texts().skip(1).position(is_border) {
                Some(count) if texts().nth(count + 1) == Some("}") => {
                    (texts().skip(1).take(count).collect(), count + 2)
                }
                _ => return unable("the packet has no `}`"),
            },
            _ => (texts().take(1).collect(), 1),
        };
        let marks = texts().nth(length).filter(|text| text.starts_with(':'));
        let next = at + length + usize::from(marks.is_some());
        Ok(Written { instructions, marks: marks.unwrap_or_default().to_lowercase(), next })
    }

    /// The packet that starts at a statement, and the statement after it.
    pub(crate) fn assembled(&self, at: usize) -> Result<(Assembled, usize), String> {
        let packet = self.written(at).map_err(|(Failure::Unable(why) | Failure::Wrong(why))| why)?;
        Ok((legality::assemble(&packet.instructions, &packet.marks)?, packet.next))
    }

    fn obstacle(&self, statements: Range<usize>) -> Option<&str> {
        self.image.statements[statements].iter().find_map(|statement| statement.obstacle())
    }

    fn read_packet(&self, at: usize) -> Result<Packet, Failure> {
        let Written { instructions, marks, next } = self.written(at)?;
        self.obstacle(at..next).map_or(Ok(()), unable)?;
        let formula = |text| read_formula(text).ok_or_else(|| Failure::Unable(format!("the emulator lacks `{text}`")));
        Ok(Packet { formulas: instructions.into_iter().map(formula).collect::<Result<_, _>>()?, marks, next })
    }
}

/// The assembler puts small data and long constants within reach of `gp`. Here every address is within reach.
fn read_formula(text: &str) -> Option<Formula> {
    let pooled = text.split_once("CONST").and_then(|(target, rest)| Some((target, rest.split_once('#')?.1)));
    let Some((target, value)) = pooled else {
        let (instruction, symbol) = parse_instruction(&text.replace("gp+#", "##")).ok()?;
        return formula::of(&instruction, symbol);
    };
    let formula = formula::of(&parse_instruction(&format!("{target} #0")).ok()?.0, None)?;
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

    fn objection(&self, _: &Subject, Range { start: mut at, end }: Range<usize>) -> Option<String> {
        while at < end {
            let (fault, next) = match self.written(at) {
                Ok(packet) if self.obstacle(at..packet.next).is_some() => (None, packet.next),
                Ok(packet) => (legality::assemble(&packet.instructions, &packet.marks).err(), packet.next),
                Err(Failure::Unable(why) | Failure::Wrong(why)) => (Some(why), end),
            };
            if let Some(fault) = fault {
                return Some(format!("at {}, {fault}", self.image.quote(at)));
            }
            at = next;
        }
        None
    }

    fn part(&self, statement: &str) -> Part {
        let leaves = statement.contains("jump") || statement.contains("dealloc_return");
        match statement {
            "nop" => Part::Padding,
            _ if statement.starts_with("if") && leaves || statement.contains(":endloop") => Part::Branch,
            _ => Part::Instruction,
        }
    }

    fn step(&self, at: usize, state: &mut State, space: &mut Space) -> Result<Flow, Failure> {
        let packet = self.packets[at].get_or_init(|| self.read_packet(at)).as_ref().map_err(Failure::clone)?;
        packet::run(packet, at, state, space)
    }
}
