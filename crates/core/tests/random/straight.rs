//! Short functions without branches, at any type. Little stands between an operation and the result that shows it.

use crate::types::WORD;
use crate::writer::{Value, Writer};

/// The most bits in a value.
const LARGEST: u32 = 512;

pub fn generate(mut writer: Writer) -> String {
    (writer.is_loose, writer.constants) = (true, writer.pick(&[0, 1, 3, 3, 8]));
    let (main, mut values, mut params) = (writer.any_type(LARGEST), Vec::<Value>::new(), Vec::new());
    let count = if writer.constants == 8 { 0 } else { writer.pick(&[1, 2, 2, 3, 3, 6]) };
    let share_of_uniform = writer.pick(&[0, 0, 2, 4]);
    for number in 0..count {
        let other = writer.any_type(LARGEST / 2);
        let ty = if number < 2 { main } else { writer.pick(&[main, WORD, other, other]) };
        let is_uniform = writer.random.below(4) < share_of_uniform && ty.size() <= 128 && ty.lanes <= 4 && number < 3;
        let (passed, name) = (writer.passable(ty), format!("%a{number}"));
        let may_extend = !ty.is_float && ty.lanes == 0 && matches!(ty.bits, 1 | 8 | 16);
        let extension = if may_extend { writer.pick(&["", " zeroext", " signext"]) } else { "" };
        params.push(format!("{passed}{extension}{} {name}", if is_uniform { " inreg" } else { "" }));
        values.push((ty, writer.convert(&[], passed, &name, ty)));
    }
    let pointer = writer.random.one_in(4).then(|| {
        let ty = writer.pick(&["ptr", "ptr", "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(5)"]);
        params.push(format!("{ty} align 16 %p"));
        (ty, "%p".to_owned())
    });

    let mut ty = main;
    for _ in 0..writer.pick(&[1, 1, 2, 2, 3, 4]) {
        let value = writer.computation(&values, ty);
        ty = if value.0.size() <= LARGEST && !writer.random.one_in(4) { value.0 } else { main };
        values.push(value);
        let Some(pointer) = &pointer else { continue };
        let bytes = 16 * writer.pick(&[0, 1, 2, 4, 5, 9]);
        let place = writer.reach(pointer.clone(), bytes);
        if writer.random.one_in(6) {
            writer.transfer(&values, &place, pointer, bytes < 64);
        } else {
            let last = values[values.len() - 1].clone();
            let is_masked =
                last.0.lanes > 0 && last.0.bits >= 8 && last.0.bits.is_power_of_two() && writer.random.one_in(2);
            let loaded =
                if is_masked { writer.masked_access(&values, &place, &last) } else { writer.access(&place, &last) };
            values.extend(loaded.map(|loaded| (last.0, loaded)));
        }
    }

    let mut results: Vec<Value> = values.iter().rev().take(writer.pick(&[1, 1, 1, 2, 3, 4])).cloned().collect();
    for (ty, value) in &mut results {
        let passed = writer.passable(*ty);
        (*value, *ty) = (writer.convert(&[], *ty, value, passed), passed);
    }
    if writer.random.one_in(10) {
        results = writer.round_trip(&results);
    }
    let heading = format!("{} @f{}({})", writer.ret(&results), writer.seed, params.join(", "));
    writer.define(&heading)
}
