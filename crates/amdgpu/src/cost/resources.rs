//! The registers and the memory that a kernel takes, and the waves that they leave room for.

use crate::hardware::Generation;
use crate::hardware::table::{Form, isa};
use crate::reader::{Assembly, FLAT_SCRATCH, Instruction, NUMBERED_SCALARS, REGISTERS, V0, VCC, number};
use crate::subtarget::Subtarget;
use std::ops::Range;
use whyasm_cost::{Resources, joined};

/// A figure may go through the symbols of so many functions.
const MAX_SYMBOLS: u32 = 10_000;

/// `llc` leaves the figures of a kernel that makes calls as sums and maxima of its callees' symbols.
fn evaluate(assembly: &Assembly, text: &str, fuel: &mut u32) -> Option<u64> {
    *fuel = fuel.checked_sub(1).filter(|_| text.len() < 1 << 16)?;
    let parts = |text: &'_ str, separator| {
        let mut depth = 0;
        let separates = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0 && letter == separator
        };
        text.split(separates).map(|part| part.trim().to_owned()).collect::<Vec<_>>()
    };
    let mut all = |parts: Vec<String>| parts.iter().map(|it| evaluate(assembly, it, fuel)).collect::<Option<Vec<_>>>();
    let within = |start| text.strip_prefix(start)?.strip_suffix(')');
    match parts(text, '+') {
        terms if terms.len() > 1 => all(terms)?.into_iter().try_fold(0, u64::checked_add),
        _ if let Some(list) = ["max(", "or(", "("].into_iter().find_map(within) => {
            all(parts(list, ','))?.into_iter().max()
        }
        _ if let Some(value) = assembly.symbols.get(text) => evaluate(assembly, value, fuel),
        _ => number(text)?.try_into().ok(),
    }
}

pub fn of(assembly: &Assembly, name: &str, instructions: &[Option<&Instruction>], gpu: &Subtarget) -> Resources {
    let (chip, instructions) = (gpu.chip, || instructions.iter().flatten());
    let stated = |field: &str, symbol: &str| {
        let symbolic = || evaluate(assembly, &format!("{name}.{symbol}"), &mut { MAX_SYMBOLS });
        assembly.descriptors.get(name).and_then(|fields| *fields.get(field)?).or_else(symbolic)
    };
    let count = |field, symbol, file: Range<usize>| {
        let operands = instructions().flat_map(|it| it.results.iter().chain(&it.sources).chain(&it.address));
        let last = operands.flat_map(|operand| operand.registers()).filter(|it| file.contains(it)).max();
        stated(field, symbol).map_or(last.map_or(0, |last| last + 1 - file.start) as u32, |it| it.min(1 << 16) as u32)
    };
    let uses = |forms: &[Form]| instructions().any(|it| forms.contains(&it.row.form) || it.row.op == isa::S_SWAPPC_B64);
    let special = match chip.generation {
        Generation::Gfx8 | Generation::Gfx9
            if count("reserve_flat_scratch", "uses_flat_scratch", FLAT_SCRATCH..FLAT_SCRATCH + 2) > 0 =>
        {
            6
        }
        Generation::Gfx9 if chip.may_replay() => 4,
        _ => 2 * u32::from(count("reserve_vcc", "uses_vcc", VCC..VCC + 2) > 0),
    };
    let mut resources = Resources {
        vgprs: count("next_free_vgpr", "num_vgpr", V0..REGISTERS),
        sgprs: count("next_free_sgpr", "numbered_sgpr", 0..NUMBERED_SCALARS) + special,
        lds_bytes: stated("group_segment_fixed_size", "").or((!uses(&[Form::Ds, Form::Flat])).then_some(0)),
        scratch_bytes: stated("private_segment_fixed_size", "private_seg_size").or((!uses(&[
            Form::Scratch,
            Form::Buffer,
            Form::Flat,
        ]))
        .then_some(0)),
        most_waves: chip.most_waves(),
        ..Resources::default()
    };
    add_occupancy(&mut resources, gpu);
    // `llc` declares more registers than it uses, up to what costs no wave. Its symbols have the true numbers.
    let mut unpadded = resources.clone();
    let used = |symbol| stated("", symbol).map(|count| count.min(1 << 16) as u32);
    unpadded.vgprs = used("num_vgpr").map_or(resources.vgprs, |count| count.min(resources.vgprs));
    unpadded.sgprs = used("numbered_sgpr").map_or(resources.sgprs, |count| (count + special).min(resources.sgprs));
    add_occupancy(&mut unpadded, gpu);
    if unpadded.occupancy == resources.occupancy { unpadded } else { resources }
}

/// Something that waves share: its name, how much of it one takes, what less of it is called, and the waves that fit.
type Share<'a> = (&'a str, u64, [&'a str; 2], &'a dyn Fn(u64) -> u32);

fn add_occupancy(resources: &mut Resources, gpu: &Subtarget) {
    let (chip, local_bytes) = (gpu.chip, resources.lds_bytes.unwrap_or(0).min(gpu.chip.unit().0));
    let groups = if gpu.waves_by_groups(local_bytes) < gpu.waves_by_groups(0) { "LDS" } else { "whole work-groups" };
    let shares: [Share; 3] = [
        ("VGPRs", resources.vgprs.into(), ["VGPR fewer", "VGPRs fewer"], &|it| chip.waves_by_vectors(it as u32)),
        ("SGPRs", resources.sgprs.into(), ["SGPR fewer", "SGPRs fewer"], &|it| chip.waves_by_scalars(it as u32)),
        (groups, local_bytes, ["byte less of LDS", "bytes less of LDS"], &|bytes| gpu.waves_by_groups(bytes)),
    ];
    resources.bounds = shares.iter().map(|&(name, taken, _, waves)| (name.to_owned(), waves(taken))).collect();
    let occupancy = resources.bounds.iter().map(|bound| bound.1).min().unwrap_or(1);
    let limits: Vec<_> = shares.iter().filter(|(_, taken, _, waves)| waves(*taken) == occupancy).collect();
    let saving = |&&(_, taken, less, waves): &&Share| {
        let saved = (1..=taken).find(|saved| waves(taken - saved) > occupancy)?;
        Some(format!("{saved} {}", less[usize::from(saved > 1)]))
    };
    let names = joined(&limits.iter().map(|limit| limit.0).collect::<Vec<_>>(), "and");
    resources.occupancy = occupancy;
    resources.cause = match limits.iter().map(saving).collect::<Option<Vec<_>>>() {
        _ if occupancy == chip.most_waves() => "as many waves as a SIMD holds".to_owned(),
        Some(savings) => format!("limited by {names}; {} would gain a wave", joined(&savings, "and")),
        None => format!("limited by {names}; only another size of work-group would gain a wave"),
    };
}
