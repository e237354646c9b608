//! The mnemonics of both syntaxes, and the instructions that passes and rule functions make.

use crate::condition::{FLOAT_PREDICATES, WORDS, XOP_PREDICATES};
use crate::family::{X86, features};
use crate::features::{Feature, Features, Mode};
use crate::intrinsics::GATHERS;
use crate::table::{EXTENDS, NARROWS, ROWS, Row, SIZED, WORD, isa::*, row};
use crate::{fused, intrinsics, print, shuffle};
use whyasm_family::{Flags, Maker, Mnemonic, Repertoire};
use whyasm_ir::Function;
use whyasm_rules::{Kind, Op};

/// Rows that stand for no instruction.
const MARKERS: [Op; 8] = [ADDRESS, END, CFI, UNWIND, LANDING, LABEL, ALIGN, CHOOSE];
const PREFIXES: [&str; 2] = ["lock", "notrack"];
const OTHER_NAMES: [(&str, &str); 2] = [("sal", "shl"), ("movsxd", "movsx")];

#[rustfmt::skip]
const OTHER_CONDITIONS: [(&str, &str); 14] = [
    ("z", "e"), ("nz", "ne"), ("c", "b"), ("nae", "b"), ("nc", "ae"), ("nb", "ae"), ("na", "be"), ("nbe", "a"),
    ("nge", "l"), ("nl", "ge"), ("ng", "le"), ("nle", "g"), ("pe", "p"), ("po", "np"),
];

/// The detail of a spelling that starts with AVX's `v`.
const VEX: &str = "vex";

const COPIES: &[Op] = &[MOV_COPY, MOVAPS_COPY];

#[rustfmt::skip]
const MAKERS: &[(Maker, &[Op])] = &[
    (Maker::Function("compare_floats"), &[UCOMISS, UCOMISD]),
    (Maker::Function("compare_to_mask"), &[CMPSS, CMPSD, CMPPS, CMPPD, ORPS, ANDPS]),
    (Maker::Function("minimum"), &[MINSS, MINSD, MINPS, MINPD]),
    (Maker::Function("maximum"), &[MAXSS, MAXSD, MAXPS, MAXPD]),
    (Maker::Function("round"), &[ROUNDSS, ROUNDSD, ROUNDPS, ROUNDPD]),
    (Maker::Function("in_register"), &[MOVD, MOVQ]),
    (Maker::Function("insert_half"), &[VINSERTF128, VINSERTI128]),
    (Maker::Function("and_not"), &[PANDN, ANDNPS]),
    (Maker::Function("shift_each_lane"), &[PSLLD, PSLLQ, PSRLD, PSRLQ, PSRAD]),
    (Maker::Function("saturating_pack"), &[PACKSSWB, PACKSSDW, PACKUSWB, PACKUSDW]),
    (Maker::Function("packed_to_bytes"), &[PACKSSDW, PACKUSWB]),
    (Maker::Function("average"), &[PAVGB, PAVGW]),
    (Maker::Function("rounded_product"), &[PMULHRSW]),
    (Maker::Function("word_products"), &[PMADDWD]),
    (Maker::Function("byte_products"), &[PMADDUBSW]),
    (Maker::Function("parity"), &[TEST, SET]),
    (Maker::Function("call_runtime"), &[CALL]),
    (Maker::Operation(SUB_STACK), &[AND]),
    (Maker::Operation(SUB_PROBED), &[NEG, ADD, AND, CMP, TEST, J, MOV_COPY]),
    (Maker::Operation(CALL_THREAD), &[LEA, DATA16, REX64]),
    (Maker::Operation(LEA), &[MOV_IMM]),
    (Maker::Rule("x86.atomic.fence"), &[MFENCE]),
    (Maker::Rule("x86.atomic.swap"), &[XCHG_MEMORY]),
    (Maker::Rule("x86.atomic.change"), &[ADD_LOCKED, SUB_LOCKED, AND_LOCKED, OR_LOCKED, XOR_LOCKED]),
    (Maker::Rule("x86.atomic.add"), &[XADD]),
    (Maker::Rule("x86.atomic.compare"), &[CMPXCHG]),
    (Maker::Rule("x86.atomic.compare-pair"), &[CMPXCHG8B, CMPXCHG16B]),
    (Maker::Rule("x86.sum.distances"), &[PSADBW]),
    (Maker::Rule("x86.sum.products"), &[PMADDWD]),
    (Maker::Rule("x86.choice.predicted"), &[J]),
    (Maker::Rule("x86.choice.way"), &[MOV_LOAD]),
    (Maker::Rule("x86.choice.branch"), &[J]),
    (Maker::Rule("x86.half.convert"), &[VCVTPH2PS, VCVTPS2PH]),
    (Maker::Rule("x86.atomic.bit"), &[BTS_LOCKED, BTR_LOCKED, BTC_LOCKED, SET]),
    (Maker::Rule("x86.masked.gather"), &GATHERS),
    (Maker::Rule("x86.loop.false-dependence"), &[XOR_ZERO, XORPS_ZERO]),
    (Maker::Rule("x86.call.runtime-tail"), &[JMP_TAIL]),
    (Maker::Rule("x86.call.conditional-tail"), &[J]),
    (Maker::Rule("x86.masked"), &[VMASKMOVPS_LOAD, VMASKMOVPD_LOAD, VMASKMOVPS_STORE, VMASKMOVPD_STORE]),
    (Maker::Rule("x86.build-vector.splat"), &[MOVD, MOVQ]),
    (Maker::Rule("x86.build-vector.adjacent-loads"), &[MOVSS_LOAD, MOVSD_LOAD, MOVDQU_LOAD, MOVUPS_LOAD]),
    (Maker::Rule("x86.build-vector.onto-constant"), &[MOVD, MOVQ]),
    (Maker::Rule("x86.build-vector.inserts"), &[MOVD, MOVQ]),
    (Maker::Rule("x86.build-vector.unpacks"), &[MOVD, MOVQ, PUNPCKLBW, PUNPCKLWD, PUNPCKLDQ, PUNPCKLQDQ, UNPCKLPS, MOVLHPS]),
    (Maker::Rule("x86.shuffle.pack"), &[PACKSSWB, PACKSSDW, PACKUSWB, PACKUSDW]),
    (Maker::Rule("x86.shuffle.nothing"), &[MOVD, MOVQ]),
    (Maker::Rule("x86.shuffle.blend"), &[PBLENDVB]),
    (Maker::Rule("x86.shuffle.look-up"), &[PSHUFB, VPERMILPS_BY, VPERMD, VPERMPS]),
    (Maker::Rule("x86.shuffle.two-sources"), &[VPERMIL2PS, VPPERM]),
    (Maker::Rule("x86.shuffle.bytes"), &[PUNPCKLBW, PUNPCKHBW, PACKUSWB]),
    (Maker::Rule("x86.shuffle.halves"), &[VINSERTF128, VINSERTI128]),
    (Maker::Rule("x86.shuffle.split"), &[VINSERTF128, VINSERTI128]),
    (Maker::Rule("x86.shuffle.cross-first"), &[VPERMQ]),
    (Maker::Rule("x86.fold.compare"), &[CMP]),
    (Maker::Rule("x86.peephole.lea"), &[LEA]),
    (Maker::Rule("x86.peephole.zero"), &[XOR_ZERO]),
    (Maker::Rule("x86.vzeroupper"), &[VZEROUPPER]),
    (Maker::Rule("x86.byte-register"), &[XCHG]),
    (Maker::Rule("x86.branch-mark"), &[ENDBR64, ENDBR32]),
    (Maker::Rule("x86.frame.save"), &[PUSH, POP]),
    (Maker::Rule("x86.frame.pointer"), &[PUSH, POP, MOV_COPY, LEA]),
    (Maker::Rule("x86.frame.reserve"), &[SUB, ADD, MOV_COPY]),
    (Maker::Rule("x86.frame.align"), &[AND]),
    (Maker::Rule("x86.frame.probe"), &[SUB, LEA, AND, CMP, TEST, J]),
    (Maker::Rule("x86.frame.table-register"), &[CALL, POP, ADD]),
    (Maker::Rule("call.convention"), &[CALL, FSTPS, FSTPL]),
    (Maker::Rule("call.return"), &[RET]),
    (Maker::Rule("call.tail"), &[JMP_TAIL]),
    (Maker::Rule("call.tail.forced"), &[JMP_TAIL]),
    (Maker::Rule("layout.branch"), &[J]),
    (Maker::Rule("layout.jump"), &[JMP]),
    (Maker::Rule("allocate.copy.overwritten"), COPIES),
    (Maker::Rule("allocate.copy.fixed"), &[MOV_COPY, MOVAPS_COPY, XCHG]),
    (Maker::Rule("allocate.copy.displaced"), COPIES),
    (Maker::Rule("allocate.copy.edge"), &[MOV_COPY, MOVAPS_COPY, XCHG, XORPS]),
    (Maker::Rule("allocate.spill"), &[MOV_STORE, MOVSS_STORE, MOVSD_STORE, MOVAPS_STORE, MOVUPS_STORE]),
    (Maker::Rule("allocate.reload"), &[MOV_LOAD, MOVSS_LOAD, MOVSD_LOAD, MOVAPS_LOAD, MOVUPS_LOAD]),
];

impl Repertoire for X86 {
    fn table(&self) -> &'static str {
        "crates/x86/instructions.table"
    }

    fn mnemonics(&self, text: &str) -> Vec<Mnemonic> {
        let word = text.split_whitespace().find(|word| !PREFIXES.contains(word)).unwrap_or_default();
        let renamed = OTHER_NAMES.iter().find_map(|(other, own)| Some([own, word.strip_prefix(other)?].concat()));
        let mut found: Vec<Mnemonic> = Vec::new();
        for row in ROWS.iter().filter(|row| !MARKERS.contains(&row.op)) {
            let Some(details) = details(row, renamed.as_deref().unwrap_or(word)) else { continue };
            match found.iter_mut().find(|known| known.stem == row.mnemonic && known.details == details) {
                Some(known) => known.rows.push(row.op),
                None => {
                    let condition = details.iter().find_map(|detail| detail.strip_prefix("if ")).unwrap_or_default();
                    let description = print::description(row, condition).replace('%', "its condition holds");
                    let stem = row.mnemonic;
                    found.push(Mnemonic { stem, details, rows: vec![row.op], description });
                }
            }
        }
        found
    }

    fn lacked(&self, mnemonic: &Mnemonic, flags: &Flags, function: &Function) -> Option<&'static str> {
        let (features, says) =
            (features(flags, Some(function)), |detail| mnemonic.details.iter().any(|it| it == detail));
        if says("size q") && features.is(Mode::Bits32) {
            return Some("64-bit mode");
        }
        let lacked = |&op: &Op| {
            let needed = [says(VEX).then_some(Feature::Avx), row(op).feature(false)];
            needed.into_iter().flatten().find(|&feature| !features.has(feature))
        };
        Some(mnemonic.rows.iter().map(lacked).collect::<Option<Vec<_>>>()?.first()?.title())
    }

    fn makers(&self) -> Vec<(Maker, Vec<Op>)> {
        let listed = MAKERS.iter().map(|(maker, rows)| (maker.clone(), rows.to_vec()));
        let shuffles = shuffle::single_instructions().map(|(rule, rows)| (Maker::Rule(rule.id), rows));
        let named = (Maker::Intrinsic("x86.intrinsic", None), intrinsics::instructions().collect());
        listed.chain(shuffles).chain([named, (Maker::Function("multiply_add"), fused::rows().collect())]).collect()
    }
}

/// What a word says beyond the row's mnemonic; absent if it is no spelling of that.
fn details(row: &Row, word: &str) -> Option<Vec<String>> {
    if row.intel == Some(word) {
        return Some(Vec::new());
    }
    let (start, end) = row.mnemonic.split_at(row.condition_at.map_or(row.mnemonic.len(), usize::from));
    let with_v =
        || word.strip_prefix('v')?.strip_prefix(start).filter(|_| row.gains_v(Features::default().changed("+avx")));
    let (rest, vex) = word.strip_prefix(start).map(|rest| (rest, None)).or_else(|| Some((with_v()?, Some(VEX))))?;
    conditions(row).into_iter().find_map(|(written, meant)| {
        let letters = rest.strip_prefix(written)?.strip_prefix(end)?;
        let is_size = |letter| "bwlq".contains(letter);
        let size = match letters {
            "" => None,
            "x" | "y" if row.has(NARROWS) => None,
            "l" | "q" if row.has(WORD) || row.mnemonic.starts_with("cvt") && row.mnemonic.contains("si") => None,
            _ if !letters.chars().all(is_size) => return None,
            _ if letters.len() == usize::from(row.has(SIZED)) + 2 * usize::from(row.has(EXTENDS)) => Some(letters),
            _ => return None,
        };
        let condition = Some(meant).filter(|meant| !meant.is_empty()).map(|meant| format!("if {meant}"));
        Some(
            [vex.map(str::to_owned), condition, size.map(|size| format!("size {size}"))]
                .into_iter()
                .flatten()
                .collect(),
        )
    })
}

/// What may stand for the row's condition, each with what it means. Those that mean none come last, so that `cmovl`
/// is a move if less.
fn conditions(row: &Row) -> Vec<(&'static str, &'static str)> {
    let same = |name: &'static str| (name, name);
    let mut named: Vec<_> = match (row.condition_at, row.payload) {
        (None, _) => return vec![("", "")],
        (_, Some(Kind::Int)) if row.feature(false) == Some(Feature::Xop) => XOP_PREDICATES.map(same).into(),
        (_, Some(Kind::Int)) => FLOAT_PREDICATES.map(same).into(),
        _ => WORDS.iter().map(|word| same(word.trim_start_matches("cc."))).chain(OTHER_CONDITIONS).collect(),
    };
    named.extend([("cc", ""), ("", "")]);
    named
}
