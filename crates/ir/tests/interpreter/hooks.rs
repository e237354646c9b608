use crate::{function, layout, module, start};
use whyasm_ir::interpreter::{ExternalCall, Memory, Obstacle, Outcome, Program, Reply, Scalar, Status};

#[test]
fn work_items_meet_at_a_barrier() {
    let text = "@shared = addrspace(3) global [2 x i32] undef
    define i32 @f() {
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
        %value = add i32 %id, 10
        store i32 %value, ptr addrspace(3) %mine
        call void @llvm.amdgcn.s.barrier()
        %other = xor i32 %id, 1
        %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
        %seen = load i32, ptr addrspace(3) %theirs
        ret i32 %seen
    }";
    let (module, layout, mut memory) = (module(text), layout(), Memory::default());
    let program = Program::new(&module, &layout, &mut memory, |_| None).unwrap();
    let mut runs = [0u32, 1].map(|id| (id, start(&module, &program, &mut memory, &[])));
    for (id, run) in &mut runs {
        let status = run.resume(&mut memory, &mut |call, _| {
            Ok(if call.name.ends_with("barrier") { Reply::Wait } else { Reply::Value(vec![Scalar::new(32, *id)]) })
        });
        assert_eq!((status, run.position().text(text)), (Status::Suspended, "call void @llvm.amdgcn.s.barrier()"));
    }
    for (id, run) in &mut runs {
        let status = run.resume(&mut memory, &mut |_, _| Ok(Reply::Value(Vec::new())));
        assert_eq!(status, Status::Ended(Outcome::Returned(vec![Scalar::new(32, 11 - *id)])));
    }
}

#[test]
fn a_hook_reads_memory_while_the_run_is_stepped() {
    let text = format!(
        "declare i16 @peek(ptr)\n{}",
        function("i16", "%p = alloca i16; store i16 7, ptr %p; call i16 @peek(ptr %p)")
    );
    let (module, layout, mut memory) = (module(&text), layout(), Memory::default());
    let program = Program::new(&module, &layout, &mut memory, |_| None).unwrap();
    let mut peek = |call: &ExternalCall<'_>, memory: &mut Memory| {
        program.load(memory, 0, &call.arguments[0][0], call.signature.result.ty, 1).map(Reply::Value)
    };
    let mut run = start(&module, &program, &mut memory, &[]);
    let statuses = [(); 5].map(|()| run.step(&mut memory, &mut peek));
    let ended = Status::Ended(Outcome::Returned(vec![Scalar::new(16, 7u8)]));
    assert_eq!(statuses, [Status::Running, Status::Running, Status::Running, ended.clone(), ended]);

    let mut run = start(&module, &program, &mut memory, &[]);
    let status = run.resume(&mut memory, &mut |_, _| Ok(Reply::Value(vec![Scalar::new(8, 7u8)])));
    let misuse = Obstacle::Misuse("a value does not suit its type");
    assert_eq!(status, Status::Ended(Outcome::Stopped(misuse.into(), run.position())));
}
