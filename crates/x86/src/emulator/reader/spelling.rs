//! From a mnemonic as it is written to the one that is run, and to the one by which its encodings are listed.

use super::encodable::{self, Shape};
use super::{Fault, Operand, Written, impossible};
use crate::emulator::flags::Flags;
use crate::emulator::state::{RDI, RSI};
use crate::emulator::{float, xop};
use whyasm_judge::cpu::Expression;

const LETTERS: [(char, usize); 4] = [('b', 1), ('w', 2), ('l', 4), ('q', 8)];

/// Intel's name and AT&T's. Assemblers take both in either syntax.
const SYNONYMS: [(&str, &str); 9] = [
    ("cbw", "cbtw"),
    ("cwde", "cwtl"),
    ("cdqe", "cltq"),
    ("cwd", "cwtd"),
    ("cdq", "cltd"),
    ("cqo", "cqto"),
    ("fucomip", "fucompi"),
    ("fcomip", "fcompi"),
    ("fwait", "wait"),
];

/// They work on whole words, whatever their operands.
const STACK: [&str; 8] = ["push", "pop", "call", "jmp", "ret", "leave", "pushf", "popf"];

const SHIFTS: [&str; 8] = ["shl", "sal", "shr", "sar", "rol", "ror", "rcl", "rcr"];

/// A mnemonic without its suffix, and the size that this gives.
pub fn split_size(name: &str) -> Option<(&str, usize)> {
    LETTERS.into_iter().find_map(|(suffix, bytes)| Some((name.strip_suffix(suffix)?, bytes)))
}

fn size_of(suffix: &str) -> Option<usize> {
    split_size(suffix).filter(|found| found.0.is_empty()).map(|found| found.1)
}

fn unsized_memory<T>() -> Result<T, Fault> {
    impossible(encodable::UNSIZED)
}

/// The mnemonic to run, and the size of a general instruction.
type Settled = Result<(String, usize), Fault>;

/// Its operands are always the same, so they are dropped.
fn string(written: &mut Written, word: usize) -> Option<Settled> {
    let (stem, suffix) = written.mnemonic.split_at_checked(4)?;
    let is_fixed = |operand: &Operand| match operand.address() {
        Some(address) => matches!(address.base, Some(Operand::General { number: RSI | RDI, .. })),
        None => stem != "movs" && operand.is_general(),
    };
    (["movs", "stos", "lods", "scas", "cmps"].contains(&stem) && written.operands.iter().all(is_fixed)).then_some(())?;
    let bytes = match suffix {
        "" => written.memory_bytes.or_else(|| written.operands.iter().find_map(Operand::bytes)),
        "d" => Some(4),
        _ => Some(size_of(suffix)?),
    };
    written.operands.clear();
    Some(match bytes {
        Some(bytes) if bytes > word => Err(Fault::Wide),
        Some(bytes) => Ok((stem.to_owned(), bytes)),
        None => unsized_memory(),
    })
}

/// `movzbl`, `movzx` and their kin.
fn extension(written: &mut Written, word: usize) -> Option<Settled> {
    let (stem, suffix) = written.mnemonic.split_at_checked(4).filter(|found| matches!(found.0, "movs" | "movz"))?;
    let shown = written.memory_bytes.or_else(|| written.operands.get(1)?.bytes());
    let (from, to) = match suffix {
        "x" => (shown, None),
        "xd" => (Some(4), None),
        _ if written.is_intel => return None,
        _ => (Some(size_of(suffix.get(..1)?)?), if suffix.len() == 1 { None } else { Some(size_of(&suffix[1..])?) }),
    };
    let Some(&(letter, from)) = LETTERS.iter().find(|letter| Some(letter.1) == from) else {
        return Some(unsized_memory());
    };
    let name = [stem, if from == 4 && stem == "movs" { "xd" } else { "x" }].concat();
    let shape = Shape { name, operands: written.operands.clone(), first: to, last: Some(from) };
    let bytes = written.operands.first().and_then(Operand::bytes).unwrap_or(word);
    let mnemonic = format!("{stem}{letter}");
    Some(encodable::choose(written, &[shape], word).map(|_| (mnemonic, bytes)))
}

fn x87(written: &mut Written, word: usize) -> Settled {
    let (name, operands) = (written.mnemonic.as_str(), &written.operands);
    let depth = |operand: &Operand| if let Operand::Stacked(depth) = *operand { Some(depth) } else { None };
    if let Some(depths) = operands.iter().map(depth).collect::<Option<Vec<_>>>() {
        encodable::check_stacked(listed(name), &depths)?;
        // Where the result does not go to the top, the two syntaxes have opposite names for these.
        let is_crossed = written.is_intel && (name.ends_with('p') || matches!(depths[..], [(1..), _]));
        let crossed = name.split_at_checked(4).filter(|(stem, _)| is_crossed && matches!(*stem, "fsub" | "fdiv"));
        let other = |(stem, rest): (&str, &str)| {
            rest.strip_prefix('r').map_or(format!("{stem}r{rest}"), |it| [stem, it].concat())
        };
        return Ok((crossed.map_or(name.to_owned(), other), word));
    }
    let suffixes: &[_] = if name.starts_with("fi") {
        &[("ll", 8), ("q", 8), ("l", 4), ("s", 2)]
    } else {
        &[("s", 4), ("l", 8), ("t", 10)]
    };
    let shape = |name: &str, first| Shape { name: name.to_owned(), operands: operands.clone(), first, last: None };
    let sized = suffixes.iter().filter_map(|&(suffix, bytes)| Some(shape(name.strip_suffix(suffix)?, Some(bytes))));
    let shapes: Vec<_> = sized.filter(|_| !written.is_intel).chain([shape(name, None)]).collect();
    let Shape { name, first, .. } = &shapes[encodable::choose(written, &shapes, word)?];
    let suffix =
        suffixes.iter().find(|suffix| Some(suffix.1) == first.or(written.memory_bytes) && !name.ends_with('w'));
    Ok(([name.as_str(), suffix.map_or("", |suffix| suffix.0)].concat(), word))
}

fn listed(name: &str) -> &str {
    SYNONYMS.iter().find(|pair| pair.1 == name && name != "wait").map_or(name, |pair| pair.0)
}

/// The name without the comparison or the halves that it spells for an immediate.
fn without_predicate(name: &str) -> Option<String> {
    let (vex, rest) = name.strip_prefix('v').map_or(("", name), |rest| ("v", rest));
    if let Some(rest) = rest.strip_prefix("cmp") {
        let (predicate, lanes) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
        let known = &float::COMPARISONS[..if vex.is_empty() { 8 } else { 32 }];
        known.contains(&predicate).then(|| [vex, "cmp", lanes].concat())
    } else if let Some(rest) = rest.strip_prefix("pcom") {
        let lanes = xop::COMPARISONS.iter().find_map(|predicate| rest.strip_prefix(predicate))?;
        Some([vex, "pcom", lanes].concat())
    } else {
        (rest.starts_with("pclmul") && rest != "pclmulqdq").then(|| [vex, "pclmulqdq"].concat())
    }
}

/// The form, in the list of encodings, that a name without a suffix stands for.
fn shape<'a>(name: &str, written: &Written<'a>, size: Option<usize>, word: usize) -> Shape<'a> {
    let (mut operands, one) = (written.operands.clone(), Operand::Immediate(Expression::read("1").unwrap_or_default()));
    let is_condition = |rest: &str| Flags::default().holds(rest).is_some() && !rest.ends_with('u');
    let conditional = ["j", "set", "cmov"].into_iter().find(|stem| name.strip_prefix(stem).is_some_and(is_condition));
    let mut listed = conditional.map_or_else(|| listed(name).to_owned(), |stem| format!("{stem}e"));
    match (name, &operands[..]) {
        ("movabs", _) => listed = "mov".to_owned(),
        ("movd" | "vmovd", all) if all.iter().any(|it| it.bytes() == Some(8)) => listed = name.replace('d', "q"),
        (_, [_]) if SHIFTS.contains(&name) => operands.push(one),
        ("shld" | "shrd", [_, _]) => operands.push(one),
        ("imul", [to, Operand::Immediate(_)]) => operands.insert(0, to.clone()),
        ("blendvps" | "blendvpd" | "pblendvb" | "sha256rnds2", [_, _, Operand::Vector { number: 0, .. }]) => {
            _ = operands.pop()
        }
        ("test" | "xchg", [_, Operand::Memory(_)]) => operands.reverse(),
        _ if let Some(plain) = without_predicate(name) => (listed, _) = (plain, operands.push(one)),
        _ => {}
    }
    let is_of_source = name.contains("cvtsi2") || name.contains("pd2") || name == "crc32";
    let usual = (STACK.contains(&name)
        || name.contains("cvtsi2") && written.memory_bytes.is_none() && operands.iter().any(Operand::is_memory))
    .then_some(if is_of_source { 4 } else { word });
    let (first, last) = if is_of_source { (None, size.or(usual)) } else { (size.or(usual), None) };
    Shape { name: listed, operands, first, last }
}

/// Checks the instruction against its encodings.
pub(super) fn settle(written: &mut Written, word: usize) -> Settled {
    if let Some(pair) = SYNONYMS.iter().find(|pair| pair.0 == written.mnemonic) {
        pair.1.clone_into(&mut written.mnemonic);
    } else if let Some((stem @ ("j" | "set" | "cmov"), parity)) = written.mnemonic.split_once('p') {
        written.mnemonic =
            [stem, if parity == "o" { "np" } else { "p" }, parity.trim_start_matches(['e', 'o'])].concat();
    }
    if let Some(settled) = string(written, word).or_else(|| extension(written, word)) {
        return settled;
    } else if written.mnemonic.starts_with('f') {
        return x87(written, word);
    }
    let is_place = |operand: &Operand| !operand.is_immediate() && operand.address().is_none_or(|it| !it.is_bare());
    written.is_indirect |=
        ["jmp", "call"].iter().any(|it| written.mnemonic.starts_with(it)) && written.operands.iter().any(is_place);

    let whole = &*written.mnemonic.clone();
    let vector =
        [('x', 16), ('y', 32)].into_iter().find_map(|(letter, bytes)| Some((whole.strip_suffix(letter)?, bytes)));
    let takes_suffix =
        |&(stem, _): &(&str, usize)| stem.contains("cvt") || !written.operands.iter().any(Operand::is_vector);
    let suffixed = split_size(whole)
        .or(vector.filter(|_| whole.contains("pd2")))
        .filter(|it| !written.is_intel && takes_suffix(it));
    let readings: Vec<_> =
        [(whole, None)].into_iter().chain(suffixed.map(|(stem, bytes)| (stem, Some(bytes)))).collect();
    let shapes: Vec<_> = readings.iter().map(|&(name, size)| shape(name, written, size, word)).collect();
    let (name, size) = readings[encodable::choose(written, &shapes, word)?];
    let size = size.or(written.memory_bytes);
    let letter = match size {
        Some(8) if name.contains("cvtsi2") => "q",
        Some(32) if name.contains("pd2") => "y",
        _ => "",
    };
    let mut registers = written.operands.iter().map(Operand::bytes);
    let bytes = registers
        .next()
        .flatten()
        .filter(|_| name != "crc32")
        .or(size)
        .or_else(|| registers.flatten().next())
        .unwrap_or(word);
    if STACK.contains(&name) && bytes != word {
        return if bytes == 8 {
            Err(Fault::Wide)
        } else {
            impossible(format!("the stack holds words of {word} bytes"))
        };
    }
    Ok(([name, letter].concat(), bytes))
}
