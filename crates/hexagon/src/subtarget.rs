//! Hexagon as one function sees it.

use std::sync::LazyLock;
use whyasm_ir::{DataLayout, Function};

pub(crate) static DATA_LAYOUT: LazyLock<DataLayout> = LazyLock::new(|| {
    DataLayout::parse(concat!(
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64",
        "-v512:512:512-v1024:1024:1024-v2048:2048:2048"
    ))
});

/// A processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    /// 66 for `hexagonv66`.
    pub version: u8,
    /// Its callers pass long vectors in HVX's registers.
    pub has_hvx: bool,
    /// Variadic arguments may go in registers, as they do on Linux.
    pub is_musl: bool,
    /// It may change a value where it lies in memory.
    pub has_memops: bool,
    pub is_position_independent: bool,
}

pub struct Subtarget {
    pub(crate) core: Core,
    /// `"frame-pointer"="all"`
    pub(crate) keeps_frame: bool,
    /// `optsize` or `minsize`
    pub(crate) is_small: bool,
    /// Under `probe-stack`, the most that the frame may take, as it is not probed.
    pub(crate) guard_bytes: Option<u64>,
}

impl Subtarget {
    pub fn new(core: Core, function: Option<&Function>) -> Self {
        Self {
            core,
            keeps_frame: function.and_then(|function| function.attribute("frame-pointer")) == Some("all"),
            is_small: function.is_some_and(|it| ["optsize", "minsize"].iter().any(|name| it.attribute(name).is_some())),
            guard_bytes: function.filter(|function| function.attribute("probe-stack").is_some()).map(|function| {
                function.attribute("stack-probe-size").and_then(|bytes| bytes.parse().ok()).unwrap_or(4096)
            }),
        }
    }
}

pub(crate) type Builder<'a> = whyasm_codegen::rewrite::Builder<'a, Subtarget>;
pub(crate) type Context<'c, 'a> = whyasm_codegen::context::Context<'c, 'a, Subtarget>;
pub(crate) type Emitter<'a> = whyasm_codegen::emit::Emitter<'a, Subtarget>;
