//! Which target a request means: by a preset, by `llc`'s flags, or by what its text says.

use crate::{Preset, Request};
use whyasm_ir::{Diagnostic, DiagnosticKind, Function, Module, Span, SymbolKind};
use whyasm_x86::{Features, Subtarget};

/// Each preset's ID and label, and whether the page offers it. Its features are its ID.
const PRESETS: [(&str, &str, bool); 8] = [
    ("sse2", "SSE2", true),
    ("sse3", "SSE3", false),
    ("ssse3", "SSSE3", false),
    ("sse4.1", "SSE4.1", true),
    ("sse4.2", "SSE4.2", false),
    ("avx", "AVX", false),
    ("avx2", "AVX2", true),
    ("xop", "XOP", true),
];

/// Parts of a triple that mean another object format, calling convention or pointer size than Linux's.
const OTHER_SYSTEMS: [&str; 9] = ["darwin", "macos", "ios", "windows", "win32", "mingw", "cygwin", "uefi", "gnux32"];

/// Function attributes that change what a caller may rely on.
const CHANGING_CALLS: [&str; 4] = ["no_caller_saved_registers", "use-soft-float", "naked", "alignstack"];
const STACK_PROTECTORS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];

fn first_set(function: &Function, names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| function.attribute(name).is_some_and(|value| value != "false"))
}

/// The targets that are one click apart.
pub fn presets() -> Vec<Preset> {
    let offered = PRESETS.iter().filter(|preset| preset.2);
    offered
        .map(|&(id, label, _)| Preset { id: id.to_owned(), label: label.to_owned(), family: "x86".to_owned() })
        .collect()
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    /// It overrides all that the text says.
    is_preset: bool,
    triple: Option<String>,
    cpu: Option<String>,
    features: Option<String>,
}

fn fault(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Target, message)
}

fn note(message: String) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Note, message)
}

fn check_triple(triple: &str) -> Result<(), Diagnostic> {
    let is_x86_64 = ["x86_64", "x86-64", "amd64"]
        .iter()
        .any(|arch| triple.strip_prefix(arch).is_some_and(|rest| rest.is_empty() || rest.starts_with('-')));
    if is_x86_64 && !OTHER_SYSTEMS.iter().any(|system| triple.contains(system)) {
        return Ok(());
    }
    Err(fault(format!(
        "there is no back end for `{triple}`; whyasm lowers for x86_64 on ELF systems, and `--target sse2` overrides the text"
    )))
}

/// The value of a flag such as `-mattr` in a command line.
fn flag(command: &str, name: &str) -> Option<String> {
    let mut words = command
        .split_whitespace()
        .skip_while(|word| word.trim_start_matches('-').split('=').next() != Some(name) || !word.starts_with('-'));
    let value = words.next()?.split_once('=').map(|(_, value)| value).or_else(|| words.next())?;
    Some(value.trim_matches(['"', '\'']).to_owned())
}

impl Choice {
    pub fn of_request(request: &Request) -> Result<Self, Diagnostic> {
        if let Some(id) = &request.target {
            let unknown = || {
                fault(format!(
                    "there is no target `{id}`; the targets are {}",
                    PRESETS.map(|preset| preset.0).join(", ")
                ))
            };
            let preset = PRESETS.iter().find(|preset| preset.0.eq_ignore_ascii_case(id)).ok_or_else(unknown)?;
            return Ok(Self { is_preset: true, features: Some(format!("+{}", preset.0)), ..Self::default() });
        }
        request.triple.iter().chain(&request.arch).try_for_each(|triple| check_triple(triple))?;
        Ok(Self {
            is_preset: false,
            triple: request.triple.clone().or(request.arch.clone()),
            cpu: request.cpu.clone(),
            features: request.features.clone(),
        })
    }

    /// Fills in from the text what the request leaves open, and notes what is set aside.
    pub fn for_module(
        mut self,
        source: &str,
        module: &Module,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let functions = || {
            module.symbols.iter().filter_map(|symbol| {
                if let SymbolKind::Function(function) = &symbol.kind { Some((symbol, function)) } else { None }
            })
        };
        let defined = || functions().filter(|(_, function)| function.body.is_some());
        if let Some((symbol, name)) =
            defined().find_map(|(symbol, function)| Some((symbol, first_set(function, &STACK_PROTECTORS)?)))
        {
            notes.push(note(format!("whyasm adds no stack protector for `{name}`")).at(symbol.span));
        }
        if self.is_preset {
            let chosen = self.describe(&self.subtarget(None));
            if let Some((triple, span)) = module.triple.as_ref().filter(|(triple, _)| check_triple(triple).is_err()) {
                notes.push(note(format!("the chosen target, {chosen}, overrides the triple `{triple}`")).at(*span));
            } else if let Some((symbol, _)) = defined().find(|(_, function)| {
                ["target-cpu", "target-features"].iter().any(|name| function.attribute(name).is_some())
            }) {
                notes.push(
                    note(format!(
                        "the chosen target, {chosen}, overrides `target-cpu` and `target-features` in the text"
                    ))
                    .at(symbol.span),
                );
            }
            return Ok(self);
        }
        let mut place = None;
        if self.triple.is_none()
            && self.cpu.is_none()
            && self.features.is_none()
            && let Some((command, span)) = first_run_line(source)
        {
            (self.triple, place) = (flag(command, "mtriple").or_else(|| flag(command, "march")), Some(span));
            (self.cpu, self.features) = (flag(command, "mcpu"), flag(command, "mattr"));
        }
        match (&self.triple, &module.triple) {
            (Some(triple), _) => check_triple(triple).map_err(|fault| Diagnostic { span: place, ..fault })?,
            (None, Some((triple, span))) if !triple.is_empty() => {
                check_triple(triple).map_err(|fault| fault.at(*span))?
            }
            _ => {}
        }
        let cpus = self
            .cpu
            .as_deref()
            .into_iter()
            .chain(defined().filter_map(|(_, function)| function.attribute("target-cpu")));
        if let Some(cpu) = cpus.into_iter().find(|cpu| Features::of_processor(cpu).is_none()) {
            notes.push(note(format!("whyasm does not know the processor `{cpu}`, and takes it for plain x86-64")));
        }
        let names =
            self.features.iter().flat_map(|list| list.split(',')).map(|item| item.trim_start_matches(['+', '-']));
        let unused: Vec<&str> = names.filter(|name| !name.is_empty() && !Features::is_known(name)).collect();
        if !unused.is_empty() {
            notes.push(note(format!("whyasm makes no use of these features: {}", unused.join(", "))));
        }
        Ok(self)
    }

    /// As in `llc`, a function's own processor wins over the flag, and the flag's features over its own.
    pub fn subtarget(&self, function: Option<&Function>) -> Subtarget {
        let attribute = |name| function.and_then(|function| function.attribute(name));
        let own = |name| attribute(name).filter(|_| !self.is_preset);
        let start = own("target-cpu").or(self.cpu.as_deref()).and_then(Features::of_processor).unwrap_or_default();
        let features =
            own("target-features").into_iter().chain(self.features.as_deref()).fold(start, Features::changed);
        Subtarget {
            features,
            keeps_frame_pointer: attribute("frame-pointer") == Some("all"),
            has_red_zone: attribute("noredzone").is_none(),
        }
    }

    /// Refuses a function whose callers would expect other code than whyasm makes.
    pub fn check(subtarget: &Subtarget, function: &Function) -> Result<(), Diagnostic> {
        if let Some(name) = first_set(function, &CHANGING_CALLS) {
            return Err(Diagnostic::unsupported(format_args!("the attribute `{name}`")));
        }
        if subtarget.features.has_sse2() {
            Ok(())
        } else {
            Err(fault("x86-64 without SSE2 is not supported".to_owned()))
        }
    }

    pub fn describe(&self, subtarget: &Subtarget) -> String {
        format!("x86-64 {}", subtarget.features.describe())
    }
}

/// The command of the first line such as `; RUN: llc ...`.
fn first_run_line(source: &str) -> Option<(&str, Span)> {
    source.match_indices("RUN:").find_map(|(start, mark)| {
        let before = source[..start].rsplit(['\n', '\r']).next()?.trim_start_matches('\u{feff}').trim_start();
        let command = source[start + mark.len()..].split(['\n', '\r']).next()?;
        let span = Span { start: start as u32, end: (start + mark.len() + command.len()) as u32 };
        (before.starts_with(';') && before.trim_matches([';', ' ', '\t']).is_empty())
            .then_some((command.split('|').next()?, span))
    })
}
