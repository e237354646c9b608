//! The rules on a packet's registers and branches, which hold whatever slots its instructions take.

use super::{Fault, Packet};
use crate::instruction::{HINTING_VERSION, Instruction};
use crate::registers::{FIRST_LOOP, FIRST_PREDICATE, PREDICATES, first_name};
use crate::table::{ALONE, BRANCH, Cost, DIRECT, FLOAT, LOAD};

/// Two compounds and a duplex would hold six, but have four slots between them.
const MAX_INSTRUCTIONS: usize = 6;

impl Packet {
    pub(super) fn check(&self, version: u8, symbols: &[String]) -> Result<(), Fault> {
        let count = self.instructions.len();
        if count > MAX_INSTRUCTIONS {
            return Err(Fault {
                message: format!("a packet has 4 slots, and this has {count} instructions"),
                instruction: None,
            });
        }
        if self.keeps_memory_order && version < 65 {
            return Err(Fault { message: "`:mem_noshuf` needs Hexagon v65".to_owned(), instruction: None });
        }
        for (index, instruction) in self.instructions.iter().enumerate() {
            let problem = (self.own_problem(instruction, version))
                .or_else(|| self.double_write(index, symbols))
                .or_else(|| self.new_predicate_problem(instruction))
                .or_else(|| self.new_value_problem(instruction))
                .or_else(|| self.branch_problem(index));
            if let Some(problem) = problem {
                return Err(Fault {
                    message: format!("`{}` {problem}", instruction.text(symbols)),
                    instruction: Some(index),
                });
            }
        }
        Ok(())
    }

    fn own_problem(&self, instruction: &Instruction, version: u8) -> Option<String> {
        let row = instruction.row;
        if row.version > version {
            Some(format!("needs Hexagon v{}", row.version))
        } else if instruction.is_likely && row.syntax.is_conditional && !instruction.is_new && version < HINTING_VERSION
        {
            Some(format!("needs Hexagon v{HINTING_VERSION} for `:t` without `.new`"))
        } else if row.has(ALONE) && (self.instructions.len() > 1 || self.ends_loops != 0) {
            Some("must be alone in its packet".to_owned())
        } else if row.writes >> FIRST_LOOP & u64::from(self.ends_loops) != 0 {
            Some("sets up the loop that its packet ends".to_owned())
        } else {
            let twice = instruction.field(b'x').zip(instruction.field(b'd')).filter(|_| row.has(LOAD));
            let is_pair = row.bytes == 8;
            let (register, _) =
                twice.filter(|&(address, result)| address == result || is_pair && address == result + 1)?;
            Some(format!("writes r{register} twice"))
        }
    }

    /// Two results for one predicate are ANDed. Two for a register must be under different conditions.
    fn double_write(&self, index: usize, symbols: &[String]) -> Option<String> {
        let (instruction, earlier) = (&self.instructions[index], &self.instructions[..index]);
        let writes = instruction.writes();
        earlier.iter().find_map(|other| {
            let is_late = instruction.row.cost == Cost::Late || other.row.cost == Cost::Late;
            let shared = writes & other.writes() & if is_late { !0 } else { !PREDICATES };
            let rivals = || self.instructions.iter().filter(|any| any.writes() & shared != 0).count();
            let is_allowed = match (instruction.condition(), other.condition()) {
                (Some(own), Some(others)) => own != others && (own.0 != others.0 || rivals() == 2),
                _ => false,
            };
            (shared != 0 && !is_allowed)
                .then(|| format!("writes {}, as `{}` does", first_name(shared), other.text(symbols)))
        })
    }

    fn new_predicate_problem(&self, instruction: &Instruction) -> Option<String> {
        let (predicate, _) = instruction.condition().filter(|_| instruction.is_new)?;
        match self.instructions.iter().find(|other| other.writes() >> FIRST_PREDICATE >> predicate & 1 == 1) {
            None => Some(format!("reads p{predicate}.new, but nothing in its packet writes p{predicate}")),
            Some(late) if late.row.cost == Cost::Late => {
                Some(format!("reads p{predicate}.new, which is ready too late"))
            }
            Some(_) => None,
        }
    }

    /// The index of the instruction whose result this one reads as `.new`.
    pub(super) fn producer(&self, consumer: &Instruction) -> Option<usize> {
        let register = consumer.new_value()?;
        let writers =
            || (0..self.instructions.len()).filter(|&index| self.instructions[index].writes() >> register & 1 == 1);
        writers().find(|&index| self.instructions[index].condition() == consumer.condition()).or(writers().next_back())
    }

    fn new_value_problem(&self, instruction: &Instruction) -> Option<String> {
        let register = instruction.new_value()?;
        let problem = match self.producer(instruction).map(|index| &self.instructions[index]) {
            None => "nothing in its packet writes it",
            Some(producer) if producer.forwarded() != Some(register) => {
                "only a single word that is an instruction's result can be read so"
            }
            Some(producer)
                if producer.condition().is_some_and(|condition| instruction.condition() != Some(condition)) =>
            {
                "that is written under another condition"
            }
            Some(producer) if producer.row.has(FLOAT) && instruction.row.has(BRANCH) => {
                "a float is ready too late for a jump"
            }
            Some(_) => return None,
        };
        Some(format!("reads r{register}.new, but {problem}"))
    }

    fn branch_problem(&self, index: usize) -> Option<String> {
        let is_branch = |instruction: &&Instruction| instruction.row.has(BRANCH);
        let instruction = Some(&self.instructions[index]).filter(is_branch)?;
        let mut earlier = self.instructions[..index].iter().filter(is_branch);
        let problem = match (earlier.next(), earlier.next()) {
            _ if self.ends_loops != 0 => "is a branch, and the end of a loop is one too",
            (None, _) => return None,
            (_, Some(_)) => "is its packet's third branch",
            (Some(first), _) if !first.row.has(DIRECT) || !instruction.row.has(DIRECT) => {
                "is a second branch, but only jumps and calls to labels may share a packet"
            }
            (Some(first), _) if first.condition().is_none() => "follows a branch that is always taken",
            _ => return None,
        };
        Some(problem.to_owned())
    }
}
