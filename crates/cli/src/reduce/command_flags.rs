//! The target that a command's own flags choose. Judged for any other, right code could differ.

use crate::arguments::Options;

/// Parts of the names of flags that let a compiler depart from the IR.
const LICENCES: [&str; 3] = ["fp-math", "fp-contract", "fast-math"];

/// Each flag's name and value, and whether it stands after `llc` in its part of a pipeline.
fn flags(command: &str) -> Vec<(&str, &str, bool)> {
    let mut found = Vec::new();
    for part in command.split(['|', ';', '&']) {
        let words = part.split(|c: char| c.is_whitespace() || "'\"()\\".contains(c)).filter(|word| !word.is_empty());
        let (words, mut is_llc): (Vec<_>, _) = (words.collect(), false);
        for (index, word) in words.iter().enumerate() {
            let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
                is_llc |= word.rsplit('/').next().is_some_and(|name| name.starts_with("llc"));
                continue;
            };
            let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
            found.push((name, if value.is_empty() { words.get(index + 1).unwrap_or(&"") } else { value }, is_llc));
        }
    }
    found
}

/// The options, with the command's choices wherever they make none.
pub fn adopted(mut options: Options, command: &str) -> Result<Options, String> {
    let flags = flags(command);
    let values = |wanted: &dyn Fn(&str, bool) -> bool| -> Vec<String> {
        flags.iter().filter(|flag| wanted(flag.0, flag.2)).map(|flag| flag.1.to_owned()).collect()
    };
    if let Some((name, ..)) = flags.iter().find(|flag| LICENCES.iter().any(|part| flag.0.contains(part))) {
        eprintln!("note: the code is held to the IR's own flags, so what `-{name}` allows counts as a difference");
    }
    // To clang, `-march` is the processor.
    let triple = values(&|name, _| name == "mtriple" || name == "target").pop();
    let arch = values(&|name, is_llc| name == "march" && is_llc).pop();
    let cpu = values(&|name, is_llc| name == "mcpu" || name == "march" && !is_llc).pop();
    let features = values(&|name, _| name == "mattr");

    let own = [&options.target, &options.mtriple, &options.march, &options.mcpu];
    let is_chosen = own.iter().any(|flag| flag.is_some()) || options.run_line.is_some() || !options.mattr.is_empty();
    if is_chosen {
        eprintln!("note: the command does not get whyasm's flags, so it must choose the same target by itself");
    } else if cpu.as_deref() == Some("native") {
        return Err("whyasm cannot tell which processor `native` is; name it".to_owned());
    }
    if options.target.is_none() && options.run_line.is_none() {
        if options.mtriple.is_none() && options.march.is_none() {
            (options.mtriple, options.march) = (triple, arch);
        }
        options.mcpu = options.mcpu.or(cpu);
        options.mattr.splice(..0, features);
    }
    options.relocation_model = options.relocation_model.or(values(&|name, _| name == "relocation-model").pop());
    Ok(options)
}
