//! Holds each attribute, feature, module flag and kind of metadata of a module against the `promises.table` of its
//! family and the shared one: what they refuse stops its function, and what they do not list gets a note.

mod table;

use crate::choice::Choice;
use crate::run_line::RunLine;
use rustc_hash::{FxHashMap, FxHashSet};
use table::{Kind, Treatment};
use whyasm_codegen::build::Input;
use whyasm_codegen::target::feature_items;
use whyasm_family::{definitions, note};
use whyasm_ir::{
    Attribute, Diagnostic, Function, InstKind, Linkage, MentionKind, Span, Symbol, SymbolId, SymbolKind, Type,
};

/// More unknown names than these are only counted.
const MAX_NOTES: usize = 8;
const MAX_SHOWN_BYTES: usize = 80;
const WITH_FLOATS: &str = "with-floats";

#[derive(Default)]
pub(crate) struct Review {
    pub refusals: FxHashMap<SymbolId, Diagnostic>,
    /// Notes, and refusals of what belongs to no symbol.
    pub diagnostics: Vec<Diagnostic>,
    unknown: FxHashSet<(Kind, String)>,
}

/// What the table's conditions are asked about.
#[derive(Clone, Copy)]
struct Subject<'a> {
    input: Input<'a>,
    /// Those that are true of the module's machine.
    conditions: &'a [&'a str],
    function: Option<&'a Function>,
}

impl Subject<'_> {
    fn holds(&self, condition: &str) -> bool {
        let (module, types) = (self.input.module, &self.input.module.types);
        let is_float = |ty| matches!(types[types.scalar(ty)], Type::Float(_));
        match condition {
            WITH_FLOATS => self.function.is_some_and(|function| function.has_value_of(module, is_float)),
            name => self.conditions.contains(&name),
        }
    }
}

fn shown(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_SHOWN_BYTES)];
    format!("{}{}", start.escape_debug(), if start.len() < text.len() { "..." } else { "" })
}

/// Fails if the RUN line asks for something that is refused.
pub(crate) fn review(choice: &Choice, input: Input) -> Result<Review, Diagnostic> {
    let (mut review, module) = (Review::default(), input.module);
    let whole = Subject { input, conditions: &choice.machine(module, None).conditions, function: None };
    if let Some(line) = &choice.run_line {
        review.run_line(whole, line)?;
    }
    for list in module.metadata_lists.iter().filter(|list| !module.metadata_members(list.value).is_empty()) {
        let refusal = review.look_up(whole, Kind::NamedMetadata, &list.name, "", list.span).err();
        review.diagnostics.extend(refusal.map(|fault| fault.at(list.span)));
    }
    // A refused flag stops each function. It may be about data too, so without any it is an error of its own.
    let has_code = definitions(module).any(|(symbol, _)| symbol.linkage != Linkage::AvailableExternally);
    let mut for_all = Ok(());
    for flag in &module.flags {
        let number = module.metadata_integer(flag.value).map(|number| number.to_string());
        let value = module.metadata_text(flag.value).or(number.as_deref()).unwrap_or_default();
        let verdict = review.look_up(whole, Kind::Flag, &flag.name, value, flag.span);
        if has_code {
            for_all = for_all.and(verdict);
        } else {
            review.diagnostics.extend(verdict.err().map(|fault| fault.at(flag.span)));
        }
    }
    for mention in &module.mentions {
        let kind = match mention.kind {
            MentionKind::ValueAttribute => Kind::ValueAttribute,
            MentionKind::Attachment => Kind::Attachment,
            MentionKind::Property => Kind::Property,
        };
        // A declaration's parameters matter only to a call.
        let matters = kind != Kind::ValueAttribute || module.symbol(mention.symbol).is_defined();
        if let Err(fault) = review.look_up(whole, kind, mention.span.text(input.source), "", mention.span)
            && matters
        {
            review.refusals.entry(mention.symbol).or_insert(fault.at(mention.span));
        }
    }
    let mut seen = FxHashMap::default();
    for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
        let verdict = match &symbol.kind {
            SymbolKind::Function(function) if function.body.is_some() => {
                let subject = Subject { function: Some(function), ..whole };
                let own = review.attributes(subject, Kind::Attribute, &function.attributes.0);
                // Most functions share their attributes, and a list of features is long.
                let doubtful = seen
                    .entry(function.attributes.0.as_ptr())
                    .or_insert_with(|| review.doubtful_features(choice, subject, symbol.span));
                let features = doubtful
                    .iter()
                    .try_for_each(|(name, sign)| review.look_up(subject, Kind::Feature, name, sign, symbol.span));
                own.and(features).and(review.calls(subject, function)).and(for_all.clone())
            }
            SymbolKind::Variable { attributes, .. } => {
                review.attributes(whole, Kind::Attribute, &attributes.0).and(review.code_model(whole, symbol))
            }
            _ => Ok(()),
        };
        if let Err(fault) = verdict {
            review.refusals.entry(id).or_insert(fault.at(symbol.span));
        }
    }
    review.refusals.retain(|&id, _| module.symbol(id).linkage != Linkage::AvailableExternally);
    if let Some(more) = review.unknown.len().checked_sub(MAX_NOTES).filter(|&more| more > 0) {
        review.diagnostics.push(note(format!("whyasm passes over {more} more names that it does not know")));
    }
    Ok(review)
}

impl Review {
    fn look_up(&mut self, subject: Subject, kind: Kind, name: &str, value: &str, span: Span) -> Result<(), Diagnostic> {
        let spelt = || match kind {
            Kind::Feature => shown(&[value, name].concat()),
            _ if matches!(value, "" | "true") => shown(name),
            _ => format!("{}` = `{}", shown(name), shown(value)),
        };
        match table::find(kind, name, value, |condition| subject.holds(condition)) {
            Some(row) if row.treatment == Treatment::Refused => {
                let mut fault = Diagnostic::unsupported(format_args!("the {} `{}`", kind.title(), spelt()));
                fault.message.extend([": it asks for ", row.words]);
                return Err(fault);
            }
            None if self.unknown.insert((kind, name.to_owned())) && self.unknown.len() <= MAX_NOTES => {
                let words = format!("whyasm does not know the {} `{}`, and passes over it", kind.title(), spelt());
                self.diagnostics.push(note(words).at(span));
            }
            _ => {}
        }
        Ok(())
    }

    fn run_line(&mut self, subject: Subject, line: &RunLine) -> Result<(), Diagnostic> {
        let look_up = |(name, value)| self.look_up(subject, Kind::RunFlag, name, value, line.span);
        line.llc_settings().try_for_each(look_up).map_err(|mut fault| {
            fault.message += "; choose a target to set the line aside";
            fault.at(line.span)
        })
    }

    /// It looks at all of them, so that a refusal hides no note.
    fn attributes(&mut self, subject: Subject, kind: Kind, attributes: &[Attribute]) -> Result<(), Diagnostic> {
        let look_up = |Attribute { name, value, span }: &Attribute| self.look_up(subject, kind, name, value, *span);
        attributes.iter().map(look_up).fold(Ok(()), Result::and)
    }

    fn code_model(&mut self, subject: Subject, symbol: &Symbol) -> Result<(), Diagnostic> {
        let Some(model) = &symbol.code_model else { return Ok(()) };
        self.look_up(subject, Kind::Property, "code_model", model, symbol.span)
    }

    /// Notes the function's unknown features, and gives those that may be refused, with their signs. A chosen target sets
    /// the text's features aside, with a note of its own, but not a demand such as retpolines.
    fn doubtful_features<'a>(
        &mut self,
        choice: &'a Choice,
        subject: Subject<'a>,
        span: Span,
    ) -> Vec<(&'a str, &'a str)> {
        let own = subject.function.and_then(|function| function.attribute("target-features"));
        let (mut settled, mut doubtful) = (FxHashSet::default(), Vec::new());
        for (list, is_noted) in
            [(choice.features(), false), (own, subject.function.is_none_or(|function| choice.flags.heeds(function)))]
        {
            // The last word on a feature counts.
            for (name, is_added) in feature_items(list.unwrap_or_default()).rev().filter(|item| settled.insert(item.0))
            {
                let sign = if is_added { "+" } else { "-" };
                match table::find(Kind::Feature, name, sign, |condition| {
                    condition == WITH_FLOATS || subject.holds(condition)
                }) {
                    Some(row) if row.treatment == Treatment::Refused => doubtful.push((name, sign)),
                    None if is_noted => _ = self.look_up(subject, Kind::Feature, name, sign, span),
                    _ => {}
                }
            }
        }
        doubtful.reverse();
        doubtful
    }

    /// Most attributes of a call or its callee ask nothing of the caller, and need only be known.
    fn calls(&mut self, subject: Subject, function: &Function) -> Result<(), Diagnostic> {
        let (module, mut verdict, mut seen) = (subject.input.module, Ok(()), FxHashSet::default());
        for inst in function.body.iter().flat_map(|body| &body.insts) {
            let (InstKind::Call(call) | InstKind::Invoke { call, .. }) = &inst.kind else { continue };
            let callee = module.named_symbol(call.callee).and_then(|symbol| module.symbol(symbol).function());
            let lists = [Some(&call.attributes), callee.map(|callee| &callee.attributes)].into_iter().flatten();
            for Attribute { name, value, span } in
                lists.filter(|list| seen.insert(list.0.as_ptr())).flat_map(|list| &*list.0)
            {
                let is_listed = |kind| table::find(kind, name, value, |condition| subject.holds(condition)).is_some();
                if is_listed(Kind::CallAttribute) {
                    let own = self.look_up(subject, Kind::CallAttribute, name, value, *span);
                    verdict = verdict.and(own.map_err(|fault| fault.at(inst.span)));
                } else if !is_listed(Kind::Attribute) {
                    _ = self.look_up(subject, Kind::Attribute, name, value, *span);
                }
            }
        }
        verdict
    }
}
