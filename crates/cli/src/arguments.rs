//! The command line, which takes `llc`'s flags beside its own.

use crate::help;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  whyasm sum.ll --target avx2 --why           the assembly, with the reason for each instruction
  whyasm sum.ll -mtriple=i686-linux-gnu       llc's flags work too
  whyasm sum.ll --disable-rule x86.address    what the code would be without a rule
  whyasm sum.ll --why-not pavgb               why an instruction is not in the code
  whyasm check sum.ll --target gfx1100        run the code beside its IR
  whyasm cost sum.ll --model znver3           the cycles of each loop, and what limits them
  whyasm link sum.ll --target hexagon         a permalink that opens it in the page";

/// Lowers LLVM IR to assembly, and explains why each instruction was chosen.
///
/// Long flags take one dash or two, as in llc. The exit status is 0 if everything was lowered, 1 if something was not
/// (the rest is printed), and 2 for bad usage.
#[derive(Parser)]
#[command(name = "whyasm", version, args_override_self = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
    /// Print the whole report as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Args)]
pub struct Options {
    #[arg(help = help::input())]
    pub input: Option<PathBuf>,
    /// The input's language, where neither its name nor its text tells
    #[arg(short = 'x', value_parser = ["ir", "mir", "asm", "c", "c++", "cl"], value_name = "LANGUAGE")]
    pub language: Option<String>,
    /// Print the IR that clang has made, whose lines and names the reasons speak of, rather than the assembly
    #[arg(long, conflicts_with_all = ["why", "explain", "why_not"])]
    pub emit_llvm: bool,
    /// More flags for clang, as one word: '-std=c23 -DN=8'
    #[arg(long, allow_hyphen_values = true, value_name = "FLAGS")]
    pub clang_flags: Option<String>,
    #[arg(long, value_name = "PASS", help = help::run_pass())]
    pub run_pass: Vec<String>,
    /// Write here rather than to standard output
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[arg(long, conflicts_with_all = ["mtriple", "march", "mcpu"], help = help::target())]
    pub target: Option<String>,
    /// Take the target from this RUN line of the text, counting those for llc from 1
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["target", "mtriple", "march", "mcpu", "mattr"])]
    pub run_line: Option<std::num::NonZeroU32>,
    /// The target triple, such as x86_64-unknown-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    pub mtriple: Option<String>,
    #[arg(long, value_name = "ARCH", help = help::architecture())]
    pub march: Option<String>,
    /// The processor, such as haswell or gfx900
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// Features to add or take away, such as +avx2,-bmi
    #[arg(long, allow_hyphen_values = true, value_name = "FEATURES")]
    pub mattr: Vec<String>,
    /// At 0 only the required rules run; 1 to 3 are alike, but for clang
    #[arg(short = 'O', value_parser = clap::value_parser!(u8).range(0..=3), value_name = "LEVEL")]
    pub opt_level: Option<u8>,
    /// Let values take only so many registers of each kind, to see what a shortage does
    #[arg(long, value_parser = clap::value_parser!(u32).range(i64::from(whyasm_core::FEWEST_REGISTERS)..), value_name = "COUNT")]
    pub registers: Option<u32>,
    /// `pic` makes code that may be loaded anywhere, where the target has such code
    #[arg(long, value_parser = ["static", "pic"], value_name = "MODEL")]
    pub relocation_model: Option<String>,
    /// The syntax of x86 assembly
    #[arg(long, value_parser = ["att", "intel"], value_name = "SYNTAX")]
    x86_asm_syntax: Option<String>,
    /// Only `asm`: whyasm writes no object files
    #[arg(long, value_parser = file_type, value_name = "TYPE")]
    filetype: Option<String>,
    /// Accepted as in llc; whyasm has one way to select instructions
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    fast_isel: Option<bool>,
    /// Prove that the register allocation is right
    #[arg(long)]
    pub verify_machineinstrs: bool,
    #[arg(long, alias = "show-encoding", help = help::show_encoding())]
    pub show_mc_encoding: bool,
    /// Say why each instruction is there, in a comment above it
    #[arg(long, conflicts_with = "explain")]
    pub why: bool,
    /// Add each decision as a comment by the instruction that it concerns
    #[arg(long)]
    pub explain: bool,
    /// Say why an instruction is not in the code, or what stops a rule, rather than print the assembly
    #[arg(long, value_name = "MNEMONIC|ID")]
    pub why_not: Option<String>,
    /// Ask --why-not only of this line of the input, or of this function
    #[arg(long, requires = "why_not", value_parser = place, value_name = "LINE|@FUNCTION")]
    pub at: Option<Place>,
    /// Switch a rule off
    #[arg(long, value_name = "ID")]
    pub disable_rule: Vec<String>,
    /// Switch a rule on
    #[arg(long, value_name = "ID")]
    pub enable_rule: Vec<String>,
    /// A file of rules to add, or to replace those with the same IDs
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the rules
    Rules,
    /// Print a script that completes whyasm's flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Print a permalink that opens the input in the page, with these flags; for a lesson's .toml file, one that sets it as an exercise
    #[command(args_override_self = true)]
    Link {
        #[command(flatten)]
        options: Box<Options>,
        /// Open on the check of this assembly
        #[arg(long, value_name = "FILE")]
        asm: Option<PathBuf>,
        #[command(flatten)]
        page: Page,
    },
    /// Run each function's IR and assembly on the same inputs, and compare them; the exit status is 1 if any differ
    #[command(args_override_self = true)]
    Check {
        #[command(flatten)]
        options: Box<Options>,
        #[command(flatten)]
        own: CheckOptions,
    },
    /// Estimate the cycles of each loop, or a kernel's occupancy, and say what limits it
    #[command(args_override_self = true)]
    Cost {
        #[command(flatten)]
        options: Box<Options>,
        #[command(flatten)]
        own: CostOptions,
    },
    /// Mark students' links against an exercise, and print a table; the exit status is 1 unless all pass
    Grade {
        /// The exercise's .toml file, its link, or the ID of one of the course's lessons
        exercise: String,
        /// Each is a link, a file that holds one, or a file with a name and a link on each line; `-` is standard input
        #[arg(required = true)]
        answers: Vec<String>,
    },
    /// Cut the IR down while a command's assembly for it still differs
    #[command(args_override_self = true)]
    Reduce {
        #[command(flatten)]
        options: Box<Options>,
        #[command(flatten)]
        own: ReduceOptions,
    },
}

#[derive(Args)]
pub struct Page {
    /// The page's address, for the link
    #[arg(long = "page", value_name = "URL", default_value = "http://127.0.0.1:8080/")]
    pub address: String,
}

#[derive(Args)]
pub struct CheckOptions {
    /// Check this assembly rather than whyasm's own, or a link's
    #[arg(long, value_name = "FILE")]
    pub asm: Option<PathBuf>,
    /// Judge only this code, whatever a link carries
    #[arg(long, conflicts_with = "asm", value_name = "CODE")]
    pub judge: Option<Whose>,
    /// Print a report on the other assembly, in Markdown, for its compiler's tracker
    #[arg(long)]
    pub report: bool,
    #[command(flatten)]
    pub page: Page,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Whose {
    /// whyasm's, with any edited rules
    Own,
    /// The assembly that the link carries; the check fails if there is none
    Other,
}

#[derive(Args)]
pub struct CostOptions {
    /// Estimate this assembly rather than whyasm's own, or a link's
    #[arg(long, value_name = "FILE")]
    pub asm: Option<PathBuf>,
    #[arg(long, value_name = "CPU", help = help::model())]
    pub model: Option<String>,
    /// List each instruction with its latency and its ports, and all that could limit a loop
    #[arg(long)]
    pub details: bool,
}

#[derive(Args)]
pub struct ReduceOptions {
    /// A shell command that reads IR on standard input and writes assembly, such as 'llc -O2 -mtriple=hexagon'. Its
    /// -mtriple, -march, -mcpu and -mattr give the target
    #[arg(long, value_name = "COMMAND")]
    pub with: String,
    /// How long one run of the command may take; by default, five times as long as the first, and at least 2 seconds
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<std::num::NonZeroU32>,
}

#[derive(Clone)]
pub enum Place {
    /// Counted from 1.
    Line(std::num::NonZeroUsize),
    Function(String),
}

fn place(text: &str) -> Result<Place, &'static str> {
    let line =
        || text.parse().map(Place::Line).map_err(|_| "give the number of a line, or a function's name with its @");
    text.strip_prefix('@').map_or_else(line, |name| Ok(Place::Function(name.to_owned())))
}

fn file_type(name: &str) -> Result<String, &'static str> {
    let refusal = "whyasm writes only assembly (`asm`); `llvm-mc -filetype=obj` makes an object file of that";
    (name == "asm").then(|| name.to_owned()).ok_or(refusal)
}

impl Options {
    /// The request's options that these flags decide.
    pub fn switches(&self) -> BTreeMap<String, bool> {
        let chosen = |flag: &Option<String>, name: &str| flag.as_ref().map(|value| (name.to_owned(), value == name));
        let bytes = self.show_mc_encoding.then(|| ("bytes".to_owned(), true));
        [chosen(&self.relocation_model, "pic"), chosen(&self.x86_asm_syntax, "intel"), bytes]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl Arguments {
    /// Exits with a message if they are wrong.
    pub fn from_environment() -> Self {
        let mut is_value = false;
        let with_two_dashes = |argument: OsString| {
            let text = argument.to_str().unwrap_or_default();
            // Their values may start with a dash themselves.
            let takes_dashes = matches!(text, "-mattr" | "--mattr" | "-clang-flags" | "--clang-flags");
            let is_flag = !std::mem::replace(&mut is_value, takes_dashes);
            match text.strip_prefix('-').filter(|_| is_flag) {
                Some(rest) if rest.starts_with("-O") => rest.into(),
                Some(rest)
                    if rest.len() > 1 && (rest.starts_with("x86") || !rest.starts_with(['-', 'o', 'O', 'x'])) =>
                {
                    format!("--{rest}").into()
                }
                _ => argument,
            }
        };
        let mut words: Vec<_> = std::env::args_os().map(with_two_dashes).collect();
        let arguments = Self::parse_from(&words);
        if arguments.command.is_none() {
            return arguments;
        }
        // Flags before a command are its own too.
        let grammar = Self::command();
        let before = words[1..].iter().take_while(|word| grammar.find_subcommand(word).is_none()).count();
        words[1..before + 2].rotate_right(1);
        Self::parse_from(words)
    }
}
