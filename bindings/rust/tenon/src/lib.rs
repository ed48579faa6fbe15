//! Tensor operators, image warps, and ONNX and TensorFlow Lite models on the CPU.
//!
//! ```no_run
//! use tenon::View;
//!
//! # let pixels = vec![0f32; 3 * 224 * 224];
//! let model = tenon::Model::load("resnet18.onnx")?; // Clone + Send + Sync
//! let mut runner = model.runner()?; // Send; one per thread
//! let outputs = runner.run([("input", View::new(&pixels, [1, 3, 224, 224])?)])?;
//! let logits: &[f32] = outputs.get("logits")?.as_slice()?;
//! # Ok::<(), tenon::Error>(())
//! ```
//!
//! [`ops`] has typed functions for the everyday operators, and [`Op`] runs any operator by name.
//! The features `half`, `image` and `ndarray` add conversions for those crates' types.
#![warn(missing_docs)]

#[macro_use]
mod ffi;

mod algorithm;
mod attribute;
mod callback;
mod cancel;
pub mod catalog;
pub mod check;
mod context;
mod dlpack;
mod dtype;
mod error;
mod frame;
mod graph;
mod handle;
mod hooks;
mod image_view;
mod input_shapes;
mod interop;
mod layout;
mod metadata;
mod model;
mod model_builder;
mod named_views;
mod op;
mod op_builder;
pub mod ops;
mod outputs;
mod pixel_format;
mod policy;
mod pool;
mod port;
mod rearrange;
mod report;
mod resolver;
mod runner;
mod runner_memory;
mod shape;
mod state;
mod tensor;
mod tune;
mod user_op;
mod value;
mod verify;
mod view;
mod view_mut;

pub use algorithm::{Algorithm, AlgorithmAttributes, Step};
pub use attribute::{Attribute, Attributes};
pub use cancel::Canceller;
pub use context::{Context, ContextBuilder, MemoryUse};
pub use dlpack::DlPack;
pub use dtype::{DType, Element};
pub use error::{Error, ErrorKind, Result};
pub use frame::{Frame, Plane};
pub use graph::{Graph, Node};
pub use image_view::ImageLayout;
pub use metadata::Metadata;
pub use model::Model;
pub use model_builder::ModelBuilder;
pub use op::Op;
pub use op_builder::OpBuilder;
pub use outputs::Outputs;
pub use pixel_format::{PixelFormat, YuvMatrix, YuvRange};
pub use policy::{Backend, Policy, Precision};
pub use pool::{PendingRun, RunnerPool};
pub use port::{Dim, Port, Quantization};
pub use runner::{Runner, RunnerOptions};
pub use runner_memory::MemoryPlan;
pub use shape::{MAX_RANK, Shape};
pub use state::StateOptions;
pub use tensor::Tensor;
pub use tune::TuneStep;
pub use user_op::{UserError, UserInput, UserOp};
pub use value::{Value, ValueKind, ValueRef};
pub use verify::{VerifyOutput, VerifyReport, VerifyStep};
pub use view::View;
pub use view_mut::ViewMut;

/// The instruction set in use, such as `"avx2"`. The environment variable `TENON_MAX_ISA` caps it.
pub fn isa() -> &'static str {
    // SAFETY: the call has no preconditions, and its result is static.
    unsafe { ffi::borrow_text(tenon_sys::tenon_isa()) }
}

/// The linked library's major, minor and patch version.
pub fn version() -> (u32, u32, u32) {
    // SAFETY: the call has no preconditions.
    let version = unsafe { tenon_sys::tenon_version() };
    (version / 1_000_000, version / 1000 % 1000, version % 1000)
}

/// A library from `TENON_LIB_DIR` may be older than the headers that these crates were made from.
fn check_version() -> Result<()> {
    use tenon_sys::{TENON_VERSION_MAJOR, TENON_VERSION_MINOR};

    let (major, minor, patch) = version();
    if (major, minor) >= (TENON_VERSION_MAJOR, TENON_VERSION_MINOR) {
        return Ok(());
    }
    let needed = format!("{TENON_VERSION_MAJOR}.{TENON_VERSION_MINOR}");
    let message = format!(
        "the crate needs libtenon {needed} or later, but {major}.{minor}.{patch} is linked"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}
