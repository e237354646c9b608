//! The engine recurses over types and expressions, and wasm's default stack is only 1 MiB.

const ENGINE_STACK_BYTES: u32 = 16 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        for engine in ["engine", "starter"] {
            println!("cargo::rustc-link-arg-bin={engine}=-zstack-size={ENGINE_STACK_BYTES}");
        }
    }
}
