//! `whyasm check`: whose code is judged, what is printed, and the exit status.

use crate::arguments::{CheckOptions, Options, Whose};
use crate::{BAD_USAGE, complain, input, link, named, other_assembly, render, write};
use serde::Serialize;
use whyasm_core::{Diagnostic, Finding, Judgement, Request};
use whyasm_views::export::{Evidence, check_report};

#[derive(Serialize)]
struct Judgements {
    #[serde(flatten)]
    main: Judgement,
    /// Of whyasm's own code, where a link has both other assembly and edited rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    with_rules: Option<Judgement>,
}

pub fn run(options: &Options, own: &CheckOptions, as_json: bool) -> Result<u8, String> {
    if own.report && as_json {
        return Err("`--report` and `--json` cannot both be printed".to_owned());
    }
    let given = other_assembly(options, &own.asm)?;
    let (request, carried) = input(options, false)?;
    let is_carried = given.is_none() && carried.is_some() && own.judge.is_none();
    let assembly = given.or(carried).filter(|_| own.judge != Some(Whose::Own));
    if assembly.is_none() && own.report {
        return Err("`--report` is about other assembly: give `--asm FILE`, or a link that carries some".to_owned());
    } else if assembly.is_none() && own.judge == Some(Whose::Other) {
        eprintln!("error: the input carries no assembly to judge");
        return Ok(1);
    } else if is_carried {
        eprintln!("note: judging the assembly that the link carries; `--judge own` judges whyasm's code instead");
    }

    let main = whyasm_core::check(&request, assembly.as_deref());
    // Either may be a student's answer, so neither may hide the other.
    let with_rules = (is_carried && link::has_rules(&request)).then(|| whyasm_core::check(&request, None));
    let mut diagnostics = main.diagnostics.clone();
    diagnostics
        .extend(with_rules.iter().flat_map(|it| &it.diagnostics).filter(|it| !main.diagnostics.contains(it)).cloned());
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    complain(&diagnostics, options, &request);

    let is_bad_usage = main.bad_request || with_rules.as_ref().is_some_and(|it| it.bad_request);
    if assembly.is_some() && !has(&main, Finding::Agrees) && !has(&main, Finding::Differs) && !is_bad_usage {
        eprintln!("error: no function of the assembly was judged");
    }
    let has_failed = fails(&main, assembly.is_some()) || with_rules.as_ref().is_some_and(|it| fails(it, false));
    let text = match assembly {
        _ if as_json => render::json(&Judgements { main, with_rules }),
        Some(assembly) if own.report && !is_bad_usage => report(&request, &assembly, main, &own.page.address)?,
        _ => lines("", &main) + &with_rules.map(|it| lines("with the edited rules, ", &it)).unwrap_or_default(),
    };
    write(named(&options.output), &text)?;
    Ok(if is_bad_usage { BAD_USAGE } else { has_failed.into() })
}

fn has(judgement: &Judgement, finding: Finding) -> bool {
    judgement.verdicts.iter().any(|verdict| verdict.finding == finding)
}

fn fails(judgement: &Judgement, is_other: bool) -> bool {
    let must_agree = is_other || judgement.diagnostics.iter().any(Diagnostic::is_error);
    has(judgement, Finding::Differs) || must_agree && !has(judgement, Finding::Agrees)
}

fn lines(prefix: &str, judgement: &Judgement) -> String {
    judgement.verdicts.iter().map(|verdict| format!("{prefix}{verdict}\n")).collect()
}

fn report(request: &Request, assembly: &str, judgement: Judgement, page: &str) -> Result<String, String> {
    let report = whyasm_core::compile(request);
    let own = if has(&judgement, Finding::Differs) { whyasm_core::check(request, None).verdicts } else { Vec::new() };
    let evidence = judgement.verdicts.into_iter().map(|verdict| {
        let run = |input| whyasm_core::trace(request, Some(assembly), &verdict.function, input).ok();
        let own = own.iter().find(|own| own.function == verdict.function).cloned();
        Evidence { trace: verdict.input.as_ref().and_then(run), own, verdict }
    });
    let address = link::address(page, request, &report, Some(assembly))?;
    Ok(check_report(request, &report, assembly, &evidence.collect::<Vec<_>>(), &address))
}
