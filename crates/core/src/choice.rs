//! Which target a request means: by a preset, by `llc`'s flags, or by what its text says.

use crate::families::{FAMILIES, reader_of};
use crate::run_line::RunLine;
use crate::{Feature, Preset, Request};
use whyasm_family::{Family, Flags, Machine, PresetRow, definitions, fault, note};
use whyasm_ir::{Diagnostic, Function, Module, Span, Symbol};

fn all_presets() -> impl Iterator<Item = (&'static dyn Family, &'static PresetRow)> {
    FAMILIES.iter().flat_map(|&family| family.presets().iter().map(move |preset| (family, preset)))
}

/// The targets that are one click apart.
pub fn presets() -> Vec<Preset> {
    presets_where(|preset| preset.is_offered)
}

/// The targets that are whole processors, with all their features.
pub fn processors() -> Vec<Preset> {
    presets_where(|preset| preset.is_processor)
}

fn presets_where(is_wanted: fn(&PresetRow) -> bool) -> Vec<Preset> {
    let public = |(family, preset): (&dyn Family, &PresetRow)| Preset {
        id: preset.id.to_owned(),
        label: preset.label.to_owned(),
        family: family.name().to_owned(),
    };
    all_presets().filter(|(_, preset)| is_wanted(preset)).map(public).collect()
}

/// The options and then the features of a preset, as they are until something switches them.
pub fn switches_of(preset: &str) -> [Vec<Feature>; 2] {
    let (module, _) = whyasm_ir::parse("");
    let choice = Choice::of_request(&Request::default().on_target(preset))
        .and_then(|choice| choice.for_module("", &module, &mut Vec::new()));
    choice.map(|choice| choice.machine(&module, None)).map(|it| [it.options, it.features]).unwrap_or_default()
}

#[derive(Clone)]
pub(crate) struct Choice {
    pub family: &'static dyn Family,
    pub flags: Flags,
    /// The one that the flags come from.
    pub run_line: Option<RunLine>,
}

fn family_of(triple: &str) -> Result<&'static dyn Family, Diagnostic> {
    FAMILIES.iter().copied().find(|family| family.serves(triple)).ok_or_else(|| {
        let scopes = FAMILIES.iter().map(|family| family.scope()).collect::<Vec<_>>().join(", for ");
        fault(format!("there is no back end for `{triple}`; whyasm lowers for {scopes}"))
    })
}

impl Choice {
    /// What the request says alone. A fault here makes it a bad request.
    pub fn of_request(request: &Request) -> Result<Self, Diagnostic> {
        let usual = reader_of(request.language()).map_or(FAMILIES[0], |(family, _)| family);
        let own = Flags {
            run_line: request.run_line,
            features: request.features.clone(),
            options: request.options.clone(),
            ..Flags::default()
        };
        let Some(id) = &request.target else {
            return Self::of_flags(
                usual,
                Flags { triple: request.triple.clone(), arch: request.arch.clone(), cpu: request.cpu.clone(), ..own },
            );
        };
        let (family, preset) =
            all_presets().find(|(_, preset)| preset.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
                let ids: Vec<_> = all_presets().map(|(_, preset)| preset.id).collect();
                fault(format!("there is no target `{id}`; the targets are {}", ids.join(", ")))
            })?;
        Ok(Self { family, flags: Flags { preset: Some(preset.id), ..own }, run_line: None })
    }

    /// As in `llc`, the architecture wins over the triple's.
    fn of_flags(usual: &'static dyn Family, flags: Flags) -> Result<Self, Diagnostic> {
        let by_processor = |cpu| FAMILIES.iter().copied().find(|family| family.knows_processor(cpu));
        let mut family = flags.cpu.as_deref().and_then(by_processor).unwrap_or(usual);
        for triple in flags.triple.iter().chain(&flags.arch) {
            family = family_of(triple)?;
        }
        Ok(Self { family, flags, run_line: None })
    }

    /// Fills in from the text what the request leaves open, and notes what is set aside.
    pub fn for_module(self, source: &str, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<Self, Diagnostic> {
        self.with_family_of(source, module)?.settled(module, notes)
    }

    /// The first half of that: the RUN line's flags, and the family that they or the triple name.
    pub fn with_family_of(mut self, source: &str, module: &Module) -> Result<Self, Diagnostic> {
        let Flags { preset, triple, arch, cpu, features, run_line, .. } = &self.flags;
        let is_open = preset.is_none() && [triple, arch, cpu].iter().all(|flag| flag.is_none());
        let is_wanted = is_open && (features.is_none() || run_line.is_some());
        if let Some(line) = is_wanted.then(|| RunLine::chosen(source, *run_line)).flatten() {
            let [triple, arch, cpu] = [line.flag("mtriple"), line.flag("march"), line.processor()];
            let features = line.features().into_iter().chain(self.flags.features).reduce(|a, b| format!("{a},{b}"));
            let options = line.options().chain(self.flags.options).collect();
            let flags = Flags { are_from_text: true, triple, arch, cpu, features, options, ..Flags::default() };
            let by_line = Self::of_flags(self.family, flags).map_err(|fault| fault.at(line.span))?;
            self = Self { run_line: Some(line), ..by_line };
        }
        let written = module.triple.as_ref().filter(|(triple, _)| !triple.is_empty());
        if let (Some((triple, span)), Flags { preset: None, triple: None, arch: None, .. }) = (written, &self.flags) {
            self.family = family_of(triple).map_err(|fault| fault.at(*span))?;
        }
        Ok(self)
    }

    /// The ID of the preset to take if this target cannot be had, unless it is one.
    pub fn stand_in(&self, module: &Module) -> Option<&'static str> {
        (!self.is_preset()).then(|| self.family.nearest_preset(&self.flags, module))
    }

    /// The second half: what the family makes of the flags.
    pub fn settled(mut self, module: &Module, notes: &mut Vec<Diagnostic>) -> Result<Self, Diagnostic> {
        let line = self.run_line.as_ref().map(|line| line.span);
        let placed = |fault: Diagnostic| Diagnostic { span: fault.span.or(line), ..fault };
        self.family.settle(&mut self.flags, module, notes).map_err(placed)?;
        let unused = |(symbol, function): (&Symbol, &Function)| {
            Some(note(self.family.unused_vectors(&self.flags, module, function)?).at(symbol.span))
        };
        notes.extend(definitions(module).find_map(unused));
        if self.flags.preset.is_some()
            && let Some((what, span)) = self.overridden(module)
        {
            let chosen = self.machine(module, None).title;
            notes.push(note(format!("the chosen target, {chosen}, overrides {what}")).at(span));
        }
        Ok(self)
    }

    /// The first thing in the text that a preset sets aside.
    fn overridden(&self, module: &Module) -> Option<(String, Span)> {
        if let Some((triple, span)) = module.triple.as_ref().filter(|(triple, _)| !self.family.serves(triple)) {
            return Some((format!("the triple `{triple}`"), *span));
        }
        let (symbol, _) = definitions(module).find(|(_, function)| {
            ["target-cpu", "target-features"].iter().any(|name| function.attribute(name).is_some())
                && !self.flags.heeds(function)
        })?;
        Some(("`target-cpu` and `target-features` in the text".to_owned(), symbol.span))
    }

    pub fn llc_flags(&self, request: &Request, module: &Module) -> Vec<String> {
        let Flags { preset, triple, arch, cpu, features, .. } = &self.flags;
        let (usual_triple, usual_cpu) = self.family.usual_flags();
        let written =
            module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| preset.is_none() && !triple.is_empty());
        let triple = triple.as_ref().or(written).map(String::as_str).or(arch.is_none().then_some(usual_triple));
        let flags = [
            ("mtriple", triple),
            ("march", arch.as_deref()),
            ("mcpu", cpu.as_deref().or(usual_cpu)),
            ("mattr", features.as_deref()),
        ];
        let spelt = flags.into_iter().filter_map(|(name, value)| Some(format!("-{name}={}", value?)));
        let machine_options = self.machine(module, None).options;
        let is_on = |name| self.flags.option(name) == Some(true) && machine_options.iter().any(|own| own.name == name);
        let options = self.family.option_flags().iter().filter(|row| is_on(row.0)).map(|row| format!("-{}", row.1));
        spelt.chain(options).chain(request.opt_level.map(|level| format!("-O{level}"))).collect()
    }

    pub fn is_preset(&self) -> bool {
        self.flags.preset.is_some()
    }

    /// Those that the flags give.
    pub fn features(&self) -> Option<&str> {
        self.flags.features.as_deref()
    }

    /// What runs a function, or else the module.
    pub fn machine(&self, module: &Module, function: Option<&Function>) -> Machine {
        self.family.machine(&self.flags, module, function)
    }
}
