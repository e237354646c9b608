//! Random programs pass the checker under every setting.

use std::collections::HashSet;
use std::mem::discriminant;

use super::{EVERY_RULE, allocate_checked, generator};
use crate::mir::{Opcode, Reg};
use crate::regalloc::{Cause, Options, Workspace, allocate, allocate_in};

#[test]
fn random_programs_pass_the_checker_under_every_setting() {
    let mut causes = HashSet::new();
    let mut swaps = 0;
    for seed in 0..200 {
        let (function, file) = generator::program(seed);
        for rules in 0..8 {
            let options = Options { hints: rules & 1 != 0, repeat: rules & 2 != 0, fold_reloads: rules & 4 != 0 };
            let outcome = allocate_checked(&function, &file, &options);
            let (after, events) = outcome.unwrap_or_else(|problem| panic!("seed {seed}, {options:?}: {problem}"));
            for event in events {
                let is_switched_on = match event.cause {
                    Cause::Hinted(..) => options.hints,
                    Cause::Repeat => options.repeat,
                    Cause::FoldedReload => options.fold_reloads,
                    _ => true,
                };
                assert!(is_switched_on, "seed {seed}, {options:?}: {event:?}");
                causes.insert(discriminant(&event.cause));
            }
            let insts = after.blocks.iter().flat_map(|block| &block.insts);
            swaps += insts.filter(|inst| matches!(inst.opcode, Opcode::Swap(_))).count();
        }
    }
    assert_eq!(causes.len(), 14, "the programs should meet every cause");
    assert!(swaps > 0);
}

#[test]
fn allocation_is_deterministic() {
    for seed in 0..30 {
        let (function, file) = generator::program(seed);
        let run = || format!("{:?}", allocate_checked(&function, &file, &EVERY_RULE).unwrap());
        assert_eq!(run(), run());
    }
}

#[test]
fn what_a_workspace_held_before_changes_nothing() {
    let (mut workspace, mut refusals) = (Workspace::default(), 0);
    for seed in 0..200 {
        let (function, mut file) = generator::program(seed);
        // Too few registers end the walk half way.
        if seed % 5 == 0 {
            file.classes.iter_mut().for_each(|class| class.order.retain(|&reg| reg < Reg(2)));
        }
        let options = Options { hints: seed % 3 != 0, ..EVERY_RULE };
        let (mut fresh, mut reused) = (function.clone(), function);
        let expected = allocate(&mut fresh, &file, &options);
        let found = allocate_in(&mut workspace, &mut reused, &file, &options);
        refusals += usize::from(found.is_err());
        assert_eq!(format!("{found:?} {reused:?}"), format!("{expected:?} {fresh:?}"), "seed {seed}");
    }
    assert!(refusals > 0);
}
