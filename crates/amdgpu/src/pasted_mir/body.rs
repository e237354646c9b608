//! A function of machine IR: its registers and its blocks.

use super::Piece;
use super::documents::{Document, Field, unquoted};
use super::instruction::{Instruction, Operand, Registers, split, without_comment};
use rustc_hash::FxHashMap;
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

/// How the names start of instructions that never go on to the next.
const BARRIERS: [&str; 7] = ["S_BRANCH", "S_ENDPGM", "S_SETPC", "SI_RETURN", "SI_TCRETURN", "SI_CS_CHAIN", "G_BRJT"];

/// How the names start of AMDGPU's physical registers.
const REGISTERS: &str =
    "sgpr vgpr agpr exec vcc scc m0 mode flat_scr ttmp src_ sp_reg fp_reg private_rsrc xnack tba tma lds_direct";

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub span: Span,
    pub fields: Vec<Field<'a>>,
    pub registers: Registers<'a>,
    /// Each physical register that is live on entry, and its virtual one.
    pub live_ins: Vec<(&'a str, Option<usize>)>,
    pub blocks: Vec<Block<'a>>,
    /// Each block's place, by the number that the text gives it.
    pub places: FxHashMap<&'a str, usize>,
}

#[derive(Default)]
pub(super) struct Block<'a> {
    /// What follows the number in its label, such as `.entry`.
    pub label: &'a str,
    /// Each with its weight.
    pub successors: Vec<(usize, u64)>,
    pub live_ins: Vec<&'a str>,
    pub instructions: Vec<Instruction<'a>>,
}

/// Splits `bb.3.name` after its number.
pub(super) fn block_number(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix("bb.")?;
    Some(rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())))
        .filter(|(number, _)| !number.is_empty())
}

/// Unknown instructions go through, so it is a body's registers that give another architecture away.
fn check_architecture(lines: &[Piece]) -> Result<(), Diagnostic> {
    let named = lines.iter().flat_map(|line| line.text.match_indices(" $").map(|(at, _)| line.after(at + 2)));
    let mut named = named.filter(|rest| !rest.text.starts_with("noreg"));
    let is_own = |rest: Piece| REGISTERS.split(' ').any(|start| rest.text.starts_with(start));
    let Some(first) = named.clone().next().filter(|_| !named.any(is_own)) else { return Ok(()) };
    let (name, _) = first.take_while(|c| c.is_alphanumeric() || c == '_');
    let message =
        format!("`${name}` is no register of AMDGPU's, whose machine IR alone is read; give the LLVM IR instead");
    Err(Diagnostic::new(DiagnosticKind::Target, message).at(first.before(name.len()).span()))
}

impl<'a> Function<'a> {
    pub fn read(document: &Document<'a>) -> Result<Self, Diagnostic> {
        let fields = document.fields()?;
        let Some(name) = fields.iter().find(|field| field.key == "name").map(|field| unquoted(field.value)) else {
            let first = document.lines.iter().map(|line| line.trim()).find(|line| !line.text.is_empty());
            return Err(first.unwrap_or(Piece { text: "", start: 0 }).fault("this function has no `name:`"));
        };
        if fields.iter().any(|field| field.key == "name" && !field.lines.is_empty()) {
            return Err(name.fault("expected only a name here, and `body: |` before the lines below"));
        }
        let (registers, live_ins, blocks, places) = Default::default();
        let mut function = Self { name: name.text, span: name.span(), fields, registers, live_ins, blocks, places };
        function.read_fields().map_err(|fault| fault.within(name.text))?;
        Ok(function)
    }

    fn field(&self, key: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.key == key)
    }

    fn read_fields(&mut self) -> Result<(), Diagnostic> {
        let get = |entry: &[(&str, Piece<'a>)], key| entry.iter().find(|item| item.0 == key).map(|item| item.1);
        for entry in self.field("registers").map(Field::entries).unwrap_or_default() {
            if let (Some(id), Some(class)) = (get(&entry, "id"), get(&entry, "class")) {
                let register = self.registers.named(id);
                self.registers.set_class(register, class)?;
            }
        }
        for entry in self.field("liveins").map(Field::entries).unwrap_or_default() {
            let copy = get(&entry, "virtual-reg").and_then(|name| name.strip_prefix("%"));
            let copy = copy.map(|name| self.registers.named(name));
            self.live_ins.extend(get(&entry, "reg").map(|register| (register.text, copy)));
        }
        let lines = self.field("body").into_iter().flat_map(|body| &body.lines).map(|&line| without_comment(line));
        let mut lines = lines.collect::<Result<Vec<_>, _>>()?;
        lines.retain(|line| !line.text.is_empty());
        check_architecture(&lines)?;
        self.read_blocks(&lines)?;
        match self.registers.all.iter().find(|register| register.class.is_none()).and_then(|register| register.mention)
        {
            Some(name) => Err(name.fault(format!("`%{}` has no register class, such as `:vgpr_32`", name.text))),
            None => Ok(()),
        }
    }

    fn read_blocks(&mut self, lines: &[Piece<'a>]) -> Result<(), Diagnostic> {
        let blocks: Vec<_> = lines.chunk_by(|_, next| !next.text.starts_with("bb.")).collect();
        for (place, lines) in blocks.iter().enumerate() {
            let label = lines[0].text.strip_suffix(':').and_then(block_number);
            let (number, label) = label.ok_or_else(|| lines[0].fault("expected a block's label, such as `bb.0:`"))?;
            if self.places.insert(number, place).is_some() {
                return Err(lines[0].fault(format!("there is already a block `bb.{number}`")));
            }
            self.blocks.push(Block { label, ..Block::default() });
        }
        blocks.iter().enumerate().try_for_each(|(place, lines)| self.read_block(place, &lines[1..]))
    }

    fn place(&self, reference: Piece) -> Result<usize, Diagnostic> {
        let number = reference.text.strip_prefix('%').and_then(block_number);
        let place = number.and_then(|(number, _)| self.places.get(number).copied());
        place.ok_or_else(|| reference.fault(format!("there is no block `{}`", reference.text)))
    }

    fn read_block(&mut self, place: usize, lines: &[Piece<'a>]) -> Result<(), Diagnostic> {
        let mut block = std::mem::take(&mut self.blocks[place]);
        let (mut stated, mut named, mut is_bundled) = (None, Vec::new(), false);
        let items = |list| split(list, ",").map(|items| items.into_iter().filter(|item| !item.text.is_empty()));
        for &line in lines {
            if let Some(list) = line.strip_prefix("successors:") {
                for item in items(list)? {
                    stated.get_or_insert_with(Vec::new).push((self.place(item)?, weight(item.text)));
                }
                stated.get_or_insert_default();
            } else if let Some(list) = line.strip_prefix("liveins:") {
                block.live_ins.extend(items(list)?.map(|item| item.text));
            } else {
                let mut instruction = Instruction::read(line, &mut self.registers)?;
                is_bundled &= instruction.opcode != "}";
                instruction.is_bundled = is_bundled;
                is_bundled |= instruction.opens_bundle;
                for operand in &instruction.operands {
                    if let Operand::Other(text) = *operand
                        && text.starts_with("%bb.")
                    {
                        let target =
                            self.place(Piece { text, start: line.start + line.text.find(text).unwrap_or(0) })?;
                        named.extend(Some(target).filter(|_| !instruction.opcode.ends_with("PHI")));
                    }
                }
                block.instructions.push(instruction);
            }
        }
        // As in LLVM, successors that are not stated are the blocks named here, and the next if control can reach it.
        let is_barrier =
            |last: &Instruction| last.opcode == "G_BR" || BARRIERS.iter().any(|name| last.opcode.starts_with(name));
        named.extend(
            Some(place + 1)
                .filter(|&next| next < self.blocks.len() && !block.instructions.last().is_some_and(is_barrier)),
        );
        let mut seen = rustc_hash::FxHashSet::default();
        block.successors =
            stated.unwrap_or_else(|| named.into_iter().filter(|&to| seen.insert(to)).map(|to| (to, 0)).collect());
        self.blocks[place] = block;
        Ok(())
    }
}

/// Of a successor such as `%bb.1(0x40000000)`; 0 if it has none.
fn weight(successor: &str) -> u64 {
    let digits = successor.split(['(', ')']).nth(1).unwrap_or_default();
    let weight = digits.strip_prefix("0x").map_or(digits.parse(), |digits| u32::from_str_radix(digits, 16));
    weight.unwrap_or(0).into()
}
