//! The mnemonics of each generation, and the instructions that passes and rule functions make.

use crate::build::intrinsics;
use crate::family::{Amdgpu, generation};
use crate::hardware::table::{Form, ROWS, Row, STORE, TWO, isa::*};
use crate::hardware::{Generation, access, meanings, ops, trap};
use whyasm_family::{Flags, Maker, Mnemonic, Repertoire};
use whyasm_ir::Function;
use whyasm_rules::Op;

/// Older generations gave some of the same names to other instructions, so theirs count only where these have none.
const NEWER: &[Generation] = &[Generation::Gfx9, Generation::Gfx10, Generation::Gfx11];
const OLDER: &[Generation] = &[Generation::Gfx8, Generation::Gfx6];

const MOVES: &[Op] = &[S_MOV_B32, S_MOV_B64, V_MOV_B32];
const MOVES_AND_SWAP: &[Op] = &[S_MOV_B32, S_MOV_B64, V_MOV_B32, V_SWAP_B32];
const MASK_TESTS: &[Op] = &[S_AND_B32, S_AND_B64, S_ANDN2_B32, S_ANDN2_B64];
const MASK_JOINS: &[Op] = &[S_MOV_B32, S_MOV_B64, S_OR_B32, S_OR_B64];
const ADDRESSING: &[Op] = &[S_GETPC_B64, S_ADD_U32, S_ADDC_U32, S_MOV_B32];
const WAITS: &[Op] = &[S_WAITCNT, S_WAITCNT_VSCNT];

#[rustfmt::skip]
const MAKERS: &[(Maker, &[Op])] = &[
    (Maker::Function("scc"), MASK_TESTS),
    (Maker::Function("quieted"), &[V_PK_MAX_F16, V_MAX_F16, V_MAX_F32, V_MAX_F64]),
    (Maker::Function("packed"), &[S_PACK_LL_B32_B16, S_PACK_LH_B32_B16, S_PACK_HH_B32_B16, V_PERM_B32]),
    (Maker::Function("address_of"), ADDRESSING),
    (Maker::Function("table_entry"), ADDRESSING),
    (Maker::Function("table_entry"), &[S_LOAD_DWORDX2]),
    (Maker::Function("trap"), &[S_TRAP, S_ENDPGM, S_SETHALT, S_BRANCH]),
    (Maker::Function("end"), &[S_ENDPGM]),
    (Maker::Rule("amdgpu.pointer.cast"), &[S_MOV_B64]),
    (Maker::Rule("amdgpu.atomic.fence"), &[BUFFER_WBINVL1, BUFFER_WBINVL1_VOL, BUFFER_GL0_INV, BUFFER_GL1_INV]),
    (Maker::Rule("amdgpu.branch.uniform"), &[S_CBRANCH_SCC0, S_CBRANCH_SCC1]),
    (Maker::Rule("amdgpu.branch.uniform"), MASK_TESTS),
    (Maker::Rule("amdgpu.operand.constant"), MOVES),
    (Maker::Rule("amdgpu.operand.constant-bus"), &[V_MOV_B32]),
    (Maker::Rule("amdgpu.operand.to-vector"), &[V_MOV_B32]),
    (Maker::Rule("amdgpu.operand.first-lane"), &[V_READFIRSTLANE_B32]),
    (Maker::Rule("amdgpu.operand.leaves-loop"), &[V_MOV_B32, V_CNDMASK_B32, V_CMP_NE_U32]),
    (Maker::Rule("amdgpu.exec.save"), MASK_JOINS),
    (Maker::Rule("amdgpu.exec.gather"), MASK_JOINS),
    (Maker::Rule("amdgpu.exec.wait"), MASK_JOINS),
    (Maker::Rule("amdgpu.exec.wait"), MASK_TESTS),
    (Maker::Rule("amdgpu.exec.narrow"), MASK_TESTS),
    (Maker::Rule("amdgpu.exec.save"), &[S_AND_SAVEEXEC_B32, S_AND_SAVEEXEC_B64, S_ANDN1_SAVEEXEC_B32, S_ANDN1_SAVEEXEC_B64]),
    (Maker::Rule("amdgpu.exec.skip"), &[S_CBRANCH_EXECZ, S_CBRANCH_EXECNZ]),
    (Maker::Rule("amdgpu.frame.scratch"), &[S_MOV_B32, S_MOV_B64, S_GETPC_B64, S_LOAD_DWORDX2, S_LOAD_DWORDX4, S_AND_B32, S_ADD_U32, S_ADDC_U32, S_SETREG_B32]),
    (Maker::Rule("amdgpu.frame.whole-wave"), &[S_OR_SAVEEXEC_B32, S_OR_SAVEEXEC_B64, S_XOR_SAVEEXEC_B32, S_XOR_SAVEEXEC_B64, S_MOV_B32, S_MOV_B64, S_ADD_I32]),
    (Maker::Rule("amdgpu.frame.whole-wave"), &[BUFFER_STORE_DWORD, SCRATCH_STORE_DWORD, BUFFER_LOAD_DWORD, SCRATCH_LOAD_DWORD]),
    (Maker::Rule("amdgpu.call.stack"), &[S_MOV_B32, S_ADD_I32]),
    (Maker::Rule("amdgpu.call.way-back"), &[V_WRITELANE_B32, V_READLANE_B32]),
    (Maker::Rule("amdgpu.frame.kept"), &[V_WRITELANE_B32, V_READLANE_B32, BUFFER_STORE_DWORD, SCRATCH_STORE_DWORD, BUFFER_LOAD_DWORD, SCRATCH_LOAD_DWORD]),
    (Maker::Rule("amdgpu.move.pair"), &[S_MOV_B64]),
    (Maker::Rule("amdgpu.wait.load"), &[S_WAITCNT]),
    (Maker::Rule("amdgpu.wait.order"), WAITS),
    (Maker::Rule("amdgpu.wait.entry"), &[S_WAITCNT]),
    (Maker::Rule("amdgpu.hazard.wait-states"), &[S_NOP]),
    (Maker::Rule("amdgpu.hazard.clause"), &[S_NOP]),
    (Maker::Rule("amdgpu.hazard.overwrite"), &[S_MOV_B32, S_WAITCNT_DEPCTR]),
    (Maker::Rule("amdgpu.hazard.branch"), &[S_WAITCNT_VSCNT]),
    (Maker::Rule("amdgpu.hazard.forwarding"), &[S_WAITCNT_DEPCTR]),
    (Maker::Rule("call.convention"), &[S_SWAPPC_B64]),
    (Maker::Rule("call.tail"), &[S_SETPC_B64]),
    (Maker::Rule("call.return"), &[S_SETPC_B64, S_ENDPGM]),
    (Maker::Rule("layout.jump"), &[S_BRANCH]),
    (Maker::Rule("allocate.copy.overwritten"), MOVES),
    (Maker::Rule("allocate.copy.displaced"), MOVES),
    (Maker::Rule("allocate.copy.fixed"), MOVES_AND_SWAP),
    (Maker::Rule("allocate.copy.tuple"), MOVES_AND_SWAP),
    (Maker::Rule("allocate.copy.edge"), MOVES_AND_SWAP),
    (Maker::Rule("allocate.spill"), &[V_WRITELANE_B32, BUFFER_STORE_DWORD, SCRATCH_STORE_DWORD]),
    (Maker::Rule("allocate.reload"), &[V_READLANE_B32, BUFFER_LOAD_DWORD, SCRATCH_LOAD_DWORD]),
];

impl Repertoire for Amdgpu {
    fn table(&self) -> &'static str {
        "crates/amdgpu/instructions.table"
    }

    fn mnemonics(&self, text: &str) -> Vec<Mnemonic> {
        let word = text.split_whitespace().next().unwrap_or_default();
        let name = word.strip_suffix("_e32").or(word.strip_suffix("_e64")).unwrap_or(word);
        let spelt_in = |generations: &[Generation]| {
            let is_spelt = |row: &&Row| generations.iter().any(|&generation| row.spelling(generation) == Some(name));
            let mnemonic = |row: &Row| Mnemonic {
                stem: row.name,
                details: vec![name.to_owned(), word.to_owned()],
                rows: vec![row.op],
                description: row.description.to_owned(),
            };
            ROWS.iter().filter(is_spelt).map(mnemonic).collect::<Vec<_>>()
        };
        Some(spelt_in(NEWER)).filter(|found| !found.is_empty()).unwrap_or_else(|| spelt_in(OLDER))
    }

    fn lacked(&self, mnemonic: &Mnemonic, flags: &Flags, function: &Function) -> Option<&'static str> {
        let row = ops::row(*mnemonic.rows.first()?)?;
        let has = |generation: &Generation| row.spelling(*generation).is_some();
        let first = NEWER.iter().chain(OLDER).copied().find(has)?;
        (!has(&generation(flags, Some(function)))).then(|| first.processor())
    }

    fn makers(&self) -> Vec<(Maker, Vec<Op>)> {
        let rows = |is_made: &dyn Fn(&Row) -> bool| ROWS.iter().filter(|row| is_made(row)).map(|row| row.op).collect();
        // Equality is always tested as if it had no sign.
        let compares = |row: &Row, form| {
            let is_chosen = row.comparison.is_some_and(|it| !it.is_signed || !matches!(it.outcomes, 1 | 6));
            row.form == form && is_chosen
        };
        let is_access = |row: &Row| access::is_chosen(row.op);
        let is_buffer = |row: &Row| is_access(row) && row.form == Form::Buffer;
        let intrinsic = |name| Maker::Intrinsic("amdgpu.intrinsic", Some(format!("llvm.amdgcn.{name}")));
        let found = [
            (Maker::Function("compare_lanes"), rows(&|row| compares(row, Form::Vopc))),
            (Maker::Function("scc"), rows(&|row| compares(row, Form::Sopc))),
            (Maker::Function("trap"), trap::ABORT_QUEUE.iter().map(|step| step.0).collect()),
            (Maker::Rule("amdgpu.branch.uniform"), rows(&|row| compares(row, Form::Sopc))),
            (Maker::Rule("amdgpu.operand.swap"), rows(&|row| row.swapped.is_some() && row.name.contains("rev"))),
            (Maker::Rule("amdgpu.load.scalar"), rows(&|row| is_access(row) && row.form == Form::Smem)),
            (Maker::Rule("amdgpu.access"), rows(&|row| is_access(row) && row.form != Form::Smem)),
            (Maker::Rule("amdgpu.atomic.access"), rows(&|row| row.change.is_some())),
            (Maker::Rule("amdgpu.atomic.access"), rows(&|row| is_access(row) && row.bytes == 8 && !row.has(TWO))),
            (intrinsic("raw.buffer.load"), rows(&|row| is_buffer(row) && !row.has(STORE))),
            (intrinsic("raw.buffer.store"), rows(&|row| is_buffer(row) && row.has(STORE))),
            (intrinsic("readfirstlane"), vec![V_READFIRSTLANE_B32]),
            (intrinsic("readlane"), vec![V_READLANE_B32]),
            (intrinsic("writelane"), vec![V_MBCNT_LO_U32_B32, V_MBCNT_HI_U32_B32]),
            (intrinsic("ballot"), vec![S_AND_B32, S_AND_B64]),
            (intrinsic("div.scale"), vec![V_DIV_SCALE_F32, V_DIV_SCALE_F64]),
            (Maker::Intrinsic("amdgpu.intrinsic", Some("llvm.debugtrap".to_owned())), vec![S_TRAP]),
        ];
        let listed = MAKERS.iter().map(|(maker, rows)| (maker.clone(), rows.to_vec()));
        let direct = meanings::instructions().chain(intrinsics::instructions());
        direct.map(|(name, op)| (intrinsic(name), vec![op])).chain(listed).chain(found).collect()
    }
}
