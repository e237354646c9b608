//! The same functions through `llc`. One that differs shows a fault of LLVM's, or else of the judge's.

use crate::writer::Family;
use crate::{MODULE, generate, request, save, seeds, target_flags};
use std::process::Command;
use whyasm_core::{Finding, Request, check};

/// Absent if `llc` fails or hangs.
fn lowered(request: &Request, family: Family) -> Option<String> {
    let path = format!("{}/llc-{family:?}-{}.ll", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::write(&path, &request.source).unwrap();
    let mut llc = Command::new("timeout");
    llc.args(["20", "llc-22", "-o", "-", &path]).args(target_flags(request, "-mtriple"));
    let output = llc.arg(format!("-O{}", request.opt_level.unwrap_or(2))).output().unwrap();
    std::fs::remove_file(path).unwrap();
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Saves each function that differs, and gives their seeds and the number that agree.
fn hunt(family: Family) -> (Vec<u64>, u64) {
    let (seeds, mut differing, mut agreed) = (seeds(0..100), Vec::new(), 0);
    for module in seeds.start / MODULE..seeds.end.div_ceil(MODULE) {
        let functions: Vec<_> =
            (module * MODULE..(module + 1) * MODULE).map(|seed| (seed, generate(seed, family))).collect();
        let source = functions.iter().map(|function| &*function.1).collect();
        let request = Request { source, ..request(module, family, &[]) };
        let Some(assembly) = lowered(&request, family) else { continue };
        for verdict in check(&request, Some(&assembly)).verdicts {
            let own = functions.iter().find(|(_, source)| source.contains(&format!("@{}(", verdict.function)));
            agreed += u64::from(verdict.finding == Finding::Agrees);
            if let Some((seed, source)) = own.filter(|_| verdict.finding == Finding::Differs) {
                println!("{}: {verdict}", save(&request, *seed, source));
                differing.push(*seed);
            }
        }
    }
    println!("{family:?}, seeds {seeds:?}: {agreed} agree, and {} differ", differing.len());
    (differing, agreed)
}

#[test]
#[ignore = "needs LLVM 22"]
fn nearly_all_of_llcs_code_agrees() {
    for family in [Family::X86, Family::Amdgpu, Family::Hexagon] {
        let (differing, agreed) = hunt(family);
        assert!(agreed > 10 * differing.len() as u64, "on {family:?}, {differing:?} differ");
    }
}
