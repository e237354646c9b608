//! `whyasm reduce`: cuts IR down while another compiler's code for it differs.

mod command_flags;
mod shell;

use crate::arguments::{Options, ReduceOptions};
use crate::{BAD_USAGE, complain, input, named, write};
use shell::Shell;
use std::cell::RefCell;
use std::time::{Duration, Instant};
use whyasm_core::{Finding, Judgement, Language, Request, Verdict};

/// Unless a limit is given, the first run has this long, and each later one a multiple of what that took.
const FIRST_LIMIT: Duration = Duration::from_secs(120);
const LEAST_LIMIT: Duration = Duration::from_secs(2);
const LIMIT_FACTOR: u32 = 5;

pub fn run(options: Options, own: &ReduceOptions) -> Result<u8, String> {
    let options = command_flags::adopted(options, &own.with)?;
    let (mut request, _) = input(&options, false)?;
    if options.run_line.is_none() {
        // The command heeds no RUN line, and any features set that aside.
        request.run_line = None;
        request.features.get_or_insert_default();
    }
    let report = whyasm_core::compile(&request);
    if report.bad_request || report.language != Language::Ir {
        complain(&report.diagnostics, &options, &request);
        return if report.bad_request { Ok(BAD_USAGE) } else { Err("only LLVM IR can be reduced".to_owned()) };
    }
    let source = report.cleaned_source.unwrap_or_else(|| request.source.clone());
    let judge = |source: &str, assembly: &str| {
        whyasm_core::check(&Request { source: source.to_owned(), ..request.clone() }, Some(assembly))
    };

    let started = Instant::now();
    let limit = own.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
    let mut shell = Shell { command: &own.with, limit: limit.unwrap_or(FIRST_LIMIT) };
    let assembly = shell.output(&source).map_err(|failure| format!("the command {failure}"))?;
    shell.limit = limit.unwrap_or(LEAST_LIMIT.max(LIMIT_FACTOR * started.elapsed()));
    // Its code would stay the same and go on differing, whatever became of the IR.
    if shell.output("").is_ok_and(|other| other == assembly) {
        return Err("the command gives the same for any input; it must read the IR from standard input".to_owned());
    }
    if !report.target.is_empty() {
        eprintln!("note: judging the command's code as code for {}", report.target);
    }
    let first = whyasm_core::check(&request, Some(&assembly));
    let Some(verdict) = differing(&first) else {
        complain(&first.diagnostics, &options, &request);
        first.verdicts.iter().for_each(|verdict| eprintln!("{verdict}"));
        eprintln!("error: no function differs in the command's code, so there is nothing to reduce");
        return Ok(1);
    };
    eprintln!("{verdict}");

    let output = named(&options.output);
    // So that a file that cannot be written is known now, and holds the best so far if the run is stopped.
    let save = |text: &str| output.map_or(Ok(()), |path| write(Some(path), text));
    save(&source)?;
    let suspect = verdict.function.clone();
    let (last, mut runs, mut shown) = (RefCell::new(verdict), 0, None);
    let is_interesting = |text: &str| {
        runs += 1;
        let verdict = shell.output(text).ok().and_then(|assembly| differing(&judge(text, &assembly)));
        verdict.map(|verdict| last.replace(verdict)).is_some()
    };
    let smallest = whyasm_reduce::reduce(&source, &suspect, is_interesting, |progress| {
        _ = save(progress.text);
        let (counts, seconds) = ([progress.functions, progress.instructions], started.elapsed().as_secs_f32());
        if shown.replace(counts) != Some(counts) {
            let [functions, instructions] = [counted(counts[0], "function"), counted(counts[1], "instruction")];
            eprintln!("{seconds:6.1} s  {functions}, {instructions}, after cutting {}", progress.pass);
        }
    });
    let lines = counted(smallest.lines().count(), "line");
    eprintln!(
        "{}\n{lines} of {}, after {} of the command",
        last.borrow(),
        source.lines().count(),
        counted(runs, "run")
    );
    write(output, &smallest).map(|()| 0)
}

fn differing(judgement: &Judgement) -> Option<Verdict> {
    judgement.verdicts.iter().find(|verdict| verdict.finding == Finding::Differs).cloned()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
