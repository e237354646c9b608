//! Someone else's assembly, made ready for the emulator.

use crate::choice::Choice;
use crate::families::{DIALECTS, emulation_of};
use whyasm_ir::{Diagnostic, Module, Symbol};
use whyasm_judge::cpu::names_in;
use whyasm_judge::{Finding, Verdict};
use whyasm_pasted::assembly::{self, Purpose, holds_code};

pub(crate) struct Listing {
    /// Line for line the text as it was pasted.
    pub text: String,
    /// What was taken out of that, and says how large a GPU's work-groups are.
    pub metadata: String,
    pub notes: Vec<Diagnostic>,
    /// Why none of it can be run.
    pub refusal: Option<String>,
    /// By function, why a difference would prove nothing.
    doubts: Vec<(String, String)>,
}

impl Listing {
    pub fn read(choice: &Choice, module: &Module, source: &str, pasted: &str) -> Self {
        let emulation = emulation_of(choice.family);
        let function = module.symbols.iter().filter_map(Symbol::function).find(|function| function.body.is_some());
        let dialect = emulation.dialect();
        let purpose = Purpose {
            module,
            dialect,
            dialects: &DIALECTS,
            holds_code: |line| holds_code(line, &DIALECTS),
            prefixes: &choice.run_line.as_ref().map(|line| line.check_prefixes(source)).unwrap_or_default(),
            suits: &|code| emulation.suits(&choice.flags, function, code),
        };
        let assembly::Listing { text, notes, foreign, mut doubts, is_dump, metadata } =
            assembly::read(pasted, &purpose);
        if is_dump {
            doubts.extend(module.symbols.iter().filter_map(|symbol| unshown(symbol, module, source, &text)));
        }
        let refusal = foreign.map(|name| match DIALECTS.iter().any(|known| known.name == name) {
            true => {
                format!("this is {name} code, and the target is {}; choose the target that it is for", dialect.name)
            }
            false => format!("this is {name} code, which whyasm does not run; the target is {}", dialect.name),
        });
        Self { text, metadata, notes, refusal, doubts }
    }

    /// Takes back a verdict that may come of how the text was read.
    pub fn qualify(&self, verdict: &mut Verdict) {
        let doubt = self.doubts.iter().find(|doubt| doubt.0 == verdict.function && verdict.finding == Finding::Differs);
        let doubt = doubt.map(|(_, reason)| format!("{reason}, which may excuse this: {}", verdict.detail));
        if let Some(reason) = self.refusal.clone().or(doubt) {
            *verdict = Verdict::not_run(&verdict.function, reason);
        }
    }
}

/// In a dump, an address that the linker fills in looks like any other number.
fn unshown(symbol: &Symbol, module: &Module, source: &str, dump: &str) -> Option<(String, String)> {
    let last = symbol.function()?.body.as_ref()?.insts.last()?;
    let body = source.get(symbol.span.end as usize..last.span.end as usize)?;
    let mut mentions = body.split('@').skip(1).filter_map(|rest| names_in(rest).next());
    let is_symbol = |name: &str| !name.starts_with("llvm.") && module.symbols.iter().any(|other| other.name == name);
    let is_shown = |name| dump.lines().filter(|line| !line.ends_with(':')).any(|line| line.contains(name));
    let name = mentions.find(|&name| is_symbol(name) && !is_shown(name))?;
    Some((symbol.name.clone(), format!("the dump does not show where @{name} is used")))
}
