//! Reads assembly in LLVM's dialect: its instructions, its labels, and what it declares about kernels.
//!
//! A line that it cannot read, or that has no encoding, keeps its place, with the reason.

mod encodable;
mod instruction;
mod operand;

pub use instruction::{Instruction, other_wave};
pub use operand::*;

use crate::hardware::table;
use crate::hardware::table::Row;
use crate::hardware::{Chip, Generation};
use rustc_hash::{FxHashMap, FxHashSet};
use whyasm_ir::Function;

#[derive(Default)]
pub struct Assembly<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The statement that follows each label.
    pub labels: FxHashMap<&'a str, usize>,
    pub label_lines: FxHashMap<&'a str, usize>,
    /// What `.set` gives each symbol.
    pub symbols: FxHashMap<&'a str, &'a str>,
    /// The line of a label's second definition.
    pub repeated: FxHashMap<&'a str, usize>,
    /// The one that `.amdgcn_target` names.
    pub processor: Option<&'a str>,
    /// The fields of each kernel's descriptor, by their `.amdhsa_` names. A value that is no plain number is absent.
    pub descriptors: FxHashMap<&'a str, Descriptor<'a>>,
    /// The least and the most work-items in a group of each kernel, by the metadata.
    pub group_sizes: FxHashMap<&'a str, [u32; 2]>,
    /// The name, size and alignment of each LDS variable that the linker is to place.
    pub linked_lds: Vec<(&'a str, u64, u64)>,
}

pub type Descriptor<'a> = FxHashMap<&'a str, Option<u64>>;

pub struct Statement<'a> {
    /// From 1.
    pub line: usize,
    pub text: &'a str,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Instruction(Box<Instruction<'a>>),
    Unreadable(String),
    /// `.error`, with its words for why the code cannot be followed past it.
    Obstacle(&'a str),
    /// Where a function's code stops. A shader returns by coming here.
    End,
}

/// The fields of Mesa's `.amd_kernel_code_t`, with their names in an HSA descriptor.
const MESA_FIELDS: [(&str, &str); 19] = [
    ("float_mode", "float_mode"),
    ("enable_ieee_mode", "ieee_mode"),
    ("enable_dx10_clamp", "dx10_clamp"),
    ("enable_sgpr_private_segment_buffer", "user_sgpr_private_segment_buffer"),
    ("enable_sgpr_dispatch_ptr", "user_sgpr_dispatch_ptr"),
    ("enable_sgpr_queue_ptr", "user_sgpr_queue_ptr"),
    ("enable_sgpr_kernarg_segment_ptr", "user_sgpr_kernarg_segment_ptr"),
    ("enable_sgpr_dispatch_id", "user_sgpr_dispatch_id"),
    ("enable_sgpr_flat_scratch_init", "user_sgpr_flat_scratch_init"),
    ("enable_sgpr_private_segment_size", "user_sgpr_private_segment_size"),
    ("user_sgpr_count", "user_sgpr_count"),
    ("enable_sgpr_workgroup_id_x", "system_sgpr_workgroup_id_x"),
    ("enable_sgpr_workgroup_id_y", "system_sgpr_workgroup_id_y"),
    ("enable_sgpr_workgroup_id_z", "system_sgpr_workgroup_id_z"),
    ("enable_sgpr_private_segment_wave_byte_offset", "enable_private_segment"),
    ("enable_vgpr_workitem_id", "system_vgpr_workitem_id"),
    ("workitem_private_segment_byte_size", "private_segment_fixed_size"),
    ("workgroup_group_segment_byte_size", "group_segment_fixed_size"),
    ("workitem_vgpr_count", "next_free_vgpr"),
];

/// The kind of lines that are being read.
#[derive(Clone, Copy)]
enum Block<'a> {
    Code,
    Descriptor(&'a str),
    MesaDescriptor(&'a str),
    Metadata,
}

struct Reader<'a> {
    assembly: Assembly<'a>,
    chip: Chip,
    mnemonics: FxHashMap<&'static str, &'static Row>,
    block: Block<'a>,
    last_symbol: &'a str,
    /// What branches name. Such a label starts no function, however it is spelt.
    targets: FxHashSet<&'a str>,
}

impl<'a> Assembly<'a> {
    pub fn read(text: &'a str, chip: Chip) -> Self {
        let mnemonics = table::ROWS.iter().filter_map(|row| Some((row.spelling(chip.generation)?, row))).collect();
        let branches = text.lines().filter(|line| line.contains("s_branch") || line.contains("s_cbranch"));
        let targets = branches.filter_map(|line| without_comment(line).split_whitespace().last()).collect();
        let mut reader =
            Reader { assembly: Self::default(), chip, mnemonics, block: Block::Code, last_symbol: "", targets };
        let mut last = 0;
        for (line, number) in text.lines().zip(1..) {
            reader.read_line(without_comment(line).trim(), number);
            last = number;
        }
        reader.end(last);
        Self { group_sizes: group_sizes(text), ..reader.assembly }
    }

    /// The statement at which a symbol's code starts.
    pub fn entry(&self, name: &str) -> Option<usize> {
        ["", ".L", "_"].iter().find_map(|prefix| self.labels.get([prefix, name].concat().as_str())).copied()
    }

    /// The first statement of each function, with its label if it has one.
    pub fn functions(&self) -> impl Iterator<Item = (Option<&'a str>, usize)> {
        let names: FxHashMap<_, _> =
            self.labels.iter().filter(|it| !it.0.starts_with('.')).map(|it| (it.1, it.0)).collect();
        let is_end = |at: usize| self.statements[at].text.is_empty();
        let entries = (0..self.statements.len()).filter(move |&at| !is_end(at) && (at == 0 || is_end(at - 1)));
        entries.map(move |at| (names.get(&at).map(|name| **name), at))
    }

    /// The one that the text is for, if that is of another generation.
    pub fn other_processor(&self, own: Generation, function: Option<&Function>) -> Option<&'a str> {
        // Without `-mcpu`, `llc` heads its text with gfx700, and still writes each function for the processor that it names.
        let names_own = function.and_then(|it| it.attribute("target-cpu")).and_then(generation_of) == Some(own);
        self.processor.filter(|&stated| !(names_own && stated == "gfx700") && generation_of(stated) != Some(own))
    }
}

/// By the digits before the last two of `gfx90a` or `gfx1030`.
fn generation_of(processor: &str) -> Option<Generation> {
    let digits = processor.strip_prefix("gfx")?;
    let major =
        digits.split_once('-').map_or_else(|| digits.get(..digits.len().checked_sub(2)?), |generic| Some(generic.0))?;
    let majors = [
        ("6", Generation::Gfx6),
        ("8", Generation::Gfx8),
        ("9", Generation::Gfx9),
        ("10", Generation::Gfx10),
        ("11", Generation::Gfx11),
    ];
    majors.iter().find(|known| known.0 == major).map(|known| known.1)
}

fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let start = line.char_indices().find(|&(at, letter)| {
        is_quoted ^= letter == '"';
        !is_quoted && (letter == ';' || line[at..].starts_with("//"))
    });
    start.map_or(line, |(at, _)| &line[..at])
}

fn split_label(line: &str) -> Option<(&str, &str)> {
    match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\":"),
        None => line.split_once(':').filter(|(name, _)| !name.contains([' ', '\t', '['])),
    }
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, mut text: &'a str, line: usize) {
        while let (Block::Code, Some((label, rest))) = (self.block, split_label(text)) {
            let is_numbered = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains('_');
            let is_local = label.starts_with(".L")
                || label.ends_with("$local")
                || label.strip_prefix("BB").is_some_and(is_numbered);
            if !is_local && !self.targets.contains(label) || label.starts_with(".Lfunc_end") {
                self.end(line);
                self.last_symbol = label;
            }
            let next = self.assembly.statements.len();
            self.assembly.label_lines.entry(label).or_insert(line);
            if *self.assembly.labels.entry(label).or_insert(next) != next {
                self.assembly.repeated.entry(label).or_insert(line);
            }
            text = rest.trim();
        }
        let (word, rest) = text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim()));
        match (self.block, word) {
            (_, "") => {}
            (_, _) if word.starts_with(".end_amd") => self.block = Block::Code,
            (Block::Metadata, _) => {}
            (Block::Descriptor(kernel), _) => self.declare(kernel, word.trim_start_matches(".amdhsa_"), rest),
            (Block::MesaDescriptor(kernel), _) => {
                if let Some((_, field)) = MESA_FIELDS.iter().find(|field| field.0 == word) {
                    self.declare(kernel, field, rest.trim_start_matches(['=', ' ']));
                }
            }
            (_, ".amdhsa_kernel") => self.block = Block::Descriptor(rest.trim_matches('"')),
            (_, ".amd_kernel_code_t") => self.block = Block::MesaDescriptor(self.last_symbol),
            (_, ".amdgpu_metadata" | ".amdgpu_pal_metadata") => self.block = Block::Metadata,
            (_, ".amdgcn_target") => {
                let processor = rest.find("gfx").and_then(|at| rest[at..].split([':', '+', '"']).next());
                self.assembly.processor = processor;
            }
            (_, ".set") => self.assembly.symbols.extend(rest.split_once(',').map(|it| (it.0.trim(), it.1.trim()))),
            (_, ".error") => {
                let content = Content::Obstacle(rest.trim_matches('"'));
                self.assembly.statements.push(Statement { line, text, content });
            }
            (_, ".amdgpu_lds") => {
                let mut fields = rest.split(',').map(str::trim);
                let name = fields.next().unwrap_or_default().trim_matches('"');
                let mut field = |usual| fields.next().and_then(number).map_or(usual, |value| value as u64);
                self.assembly.linked_lds.push((name, field(0), field(4)));
            }
            _ if word.starts_with('.') || rest.starts_with('=') => {}
            _ => self.add(text, line),
        }
    }

    fn declare(&mut self, kernel: &'a str, field: &'a str, value: &str) {
        self.assembly.descriptors.entry(kernel).or_default().insert(field, number(value).map(|value| value as u64));
    }

    fn end(&mut self, line: usize) {
        self.assembly.statements.push(Statement { line, text: "", content: Content::End });
    }

    /// The two halves of a dual instruction become two statements.
    fn add(&mut self, text: &'a str, line: usize) {
        let mut halves = text.splitn(2, "::").peekable();
        while let Some(half) = halves.next() {
            let is_paired = |read: Instruction<'a>| match self.assembly.statements.last().map(|last| &last.content) {
                Some(Content::Instruction(first)) if first.has_partner => first.check_partner(&read).map(|()| read),
                _ => Ok(read),
            };
            let content = match Instruction::read(half.trim(), self.chip, &self.mnemonics).and_then(is_paired) {
                Ok(read) => {
                    Content::Instruction(Box::new(Instruction { has_partner: halves.peek().is_some(), ..read }))
                }
                Err(reason) => Content::Unreadable(reason),
            };
            self.assembly.statements.push(Statement { line, text, content });
        }
    }
}

fn group_sizes(text: &str) -> FxHashMap<&str, [u32; 2]> {
    let metadata = text.split_once("amdhsa.kernels:").map_or("", |parts| parts.1);
    fn sizes(kernel: &str) -> Option<(&str, [u32; 2])> {
        let field = |key| kernel.lines().find_map(|line| Some(line.trim_start().strip_prefix(key)?.trim()));
        let most = field(".max_flat_workgroup_size:")?.parse().ok().filter(|most| (1..=1024).contains(most))?;
        let least = if field(".reqd_workgroup_size:").is_some() { most } else { 1 };
        Some((field(".symbol:")?.trim_matches(['"', '\'']).strip_suffix(".kd")?, [least, most]))
    }
    metadata.split("\n  - ").filter_map(sizes).collect()
}
