//! Several files, each lowered by whyasm, make one program or library.

use crate::{BUILDS, clang, is_pic, lowered, run};
use std::process::Command;

#[test]
#[ignore = "needs LLVM 22"]
fn files_that_share_inline_variables_link_and_initialise_them_once() {
    for (build, linker) in BUILDS.into_iter().zip(["-fuse-ld=lld-22", "-fuse-ld=bfd"].iter().cycle()) {
        let files = ["-DFIRST", "-DSECOND"].map(|part| {
            let ir = clang("sharing.cpp", build, &format!("{part} -fno-semantic-interposition"));
            std::fs::write(ir.with_extension("s"), lowered(&ir, build.2)).unwrap();
            ir.with_extension("s")
        });
        let (program, library) = (files[0].with_file_name("program"), files[0].with_file_name("library.so"));
        let link = || {
            let mut command = Command::new("clang++-22");
            command.args(["-target", build.0, linker, "-Wl,--gc-sections", "-Wl,-z,start-stop-gc"]).args(&files);
            command
        };
        run(link().arg(if is_pic(build) { "-pie" } else { "-no-pie" }).arg("-o").arg(&program));
        assert_eq!(run(&mut Command::new(program)), "early\nmade once\n7 7 3 2\n", "{build:?}");
        if is_pic(build) {
            run(link().args(["-shared", "-Wl,-z,text", "-o"]).arg(library));
        }
    }
}
