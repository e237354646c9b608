//! From a request to what each function's code would cost.

use crate::choice::Choice;
use crate::families::{BackEnds, FAMILIES, costing_of};
use crate::listing::Listing;
use crate::{FunctionCost, Language, Request, cleanup, compile};
use serde::{Deserialize, Serialize};
use whyasm_family::{Family, fault};
use whyasm_ir::{Diagnostic, MAX_TEXT_BYTES, Module};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Those that are defined, in source order.
    pub functions: Vec<FunctionCost>,
    /// The processors that could be asked for instead.
    pub models: Vec<Model>,
    pub diagnostics: Vec<Diagnostic>,
    /// The request itself is at fault, whatever its text.
    pub bad_request: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// What `--model` takes.
    pub name: String,
    pub title: String,
}

impl cleanup::Reading for Estimate {
    fn diagnostics(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }
}

/// Those of all families.
pub fn models() -> Vec<Model> {
    FAMILIES.iter().copied().flat_map(models_of).collect()
}

fn models_of(family: &dyn Family) -> Vec<Model> {
    let model = |(name, title): (&str, &str)| Model { name: name.to_owned(), title: title.to_owned() };
    costing_of(family).models().into_iter().map(model).collect()
}

/// Of `assembly`, or else of whyasm's own, or of the request's text if that is assembly itself. Without a model, each
/// function gets the one nearest to its processor.
pub fn estimate(request: &Request, assembly: Option<&str>, model: Option<&str>) -> Estimate {
    let fill = |request: &Request, assembly| {
        let mut estimate = Estimate::default();
        if let Err(fault) = estimate.fill(request, assembly, model) {
            estimate.diagnostics.push(fault);
        }
        estimate
    };
    if request.language() == Language::Asm && assembly.is_none() {
        return fill(&Request { source: String::new(), language: None, ..request.clone() }, Some(&request.source));
    }
    cleanup::read(request, |request, _| fill(request, assembly))
}

impl Estimate {
    fn fill(&mut self, request: &Request, assembly: Option<&str>, model: Option<&str>) -> Result<(), Diagnostic> {
        let choice = Choice::of_request(request).inspect_err(|_| self.bad_request = true)?;
        if request.language() != Language::Ir {
            return Err(Diagnostic::unsupported("estimating anything but LLVM IR and assembly"));
        } else if assembly.is_some_and(|text| text.len() > MAX_TEXT_BYTES) {
            return Err(fault(format!("the assembly is longer than {} MiB", MAX_TEXT_BYTES >> 20)));
        }
        let module;
        (module, self.diagnostics) = whyasm_ir::parse(&request.source);
        let mut choice = choice.for_module(&request.source, &module, &mut self.diagnostics)?;
        let code = match assembly {
            Some(pasted) => self.read(&mut choice, request, &module, pasted)?,
            None => {
                let report = compile::as_written(&BackEnds::all(), &Request { explain: false, ..request.clone() });
                (self.diagnostics, self.bad_request) = (report.diagnostics, report.bad_request);
                report.assembly
            }
        };
        self.models = models_of(choice.family);
        let is_known = |name: &str| self.models.iter().any(|known| known.name == name);
        if let Some(name) = model.filter(|name| !is_known(name) && !request.lenient) {
            self.bad_request = true;
            let names: Vec<_> = self.models.iter().map(|model| &model.name[..]).collect();
            let others =
                if names.is_empty() { "the target decides".to_owned() } else { format!("it has {}", names.join(", ")) };
            return Err(fault(format!("{} has no model `{name}`; {others}", choice.family.name())));
        }
        self.functions = costing_of(choice.family).estimate(&choice.flags, &module, model, &code);
        // What whyasm has refused to lower has its diagnostic.
        self.functions
            .retain(|function| assembly.is_some() || function.refusal.as_deref() != Some(whyasm_family::ABSENT));
        if assembly.is_some() && self.functions.is_empty() {
            return Err(fault("the assembly has no instructions".to_owned()));
        }
        Ok(())
    }

    /// Assembly that comes alone, with no word of its target, is taken for the family that it looks like.
    fn read(
        &mut self,
        choice: &mut Choice,
        request: &Request,
        module: &Module,
        pasted: &str,
    ) -> Result<String, Diagnostic> {
        let mut listing = Listing::read(choice, module, &request.source, pasted);
        if listing.refusal.is_some() && request.source.trim().is_empty() && !request.names_target() {
            let suited = |family: &&dyn Family| {
                let named = family.presets().iter().find(|preset| pasted.contains(preset.id));
                let request = request.on_target(named.unwrap_or(&family.presets()[0]).id);
                let other = Choice::of_request(&request).ok()?.settled(module, &mut Vec::new()).ok()?;
                Some((Listing::read(&other, module, "", pasted), other)).filter(|found| found.0.refusal.is_none())
            };
            FAMILIES.iter().find_map(suited).into_iter().for_each(|found| (listing, *choice) = found);
        }
        self.diagnostics.append(&mut listing.notes);
        listing.refusal.map_or(Ok(listing.text + &listing.metadata), |reason| Err(fault(reason)))
    }
}
