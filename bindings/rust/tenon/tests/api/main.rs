//! The safe crate from outside. One binary, because each link of the archive costs.

mod algorithms;
mod aligned;
mod context;
mod controls;
mod frames;
mod images;
mod interop;
mod masks;
mod models;
mod ops;
mod pool;
mod preprocess;
mod rearranging;
mod reports;
mod state;
mod user_ops;
mod values;
mod views;
mod warps;

use tenon::ops::{ConvOptions, Padding};
use tenon::{Attributes, Context, DType, ErrorKind, Graph, Result, View};

#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.message().contains(word)), "{error} lacks {words:?}");
}

fn add_relu(context: &Context) -> Result<Graph> {
    add_then("Relu", context)
}

/// `y = op(x + [1, -1])` for any number of rows.
fn add_then(op: &str, context: &Context) -> Result<Graph> {
    let mut graph = Graph::new(context)?;
    graph.add_input("x", DType::F32, Some(&[None, Some(2)]))?;
    graph.add_constant("b", View::new(&[1f32, -1.0], [2])?)?;
    graph.add_node("Add", Attributes::new(), &["x", "b"], &["sum"])?;
    graph.add_node(op, Attributes::new(), &["sum"], &["y"])?;
    graph.add_output("y")?;
    Ok(graph)
}

const IMAGE_SHAPE: [usize; 4] = [1, 16, 12, 12];
const WEIGHT_SHAPE: [usize; 4] = [16, 16, 3, 3];

fn ramp(shape: [usize; 4]) -> Vec<f32> {
    (0..shape.iter().product::<usize>()).map(|i| (i % 13) as f32 / 6.0 - 1.0).collect()
}

/// A convolution that has fast algorithms to choose from.
fn convolution(context: &Context) -> Result<Graph> {
    let mut graph = Graph::new(context)?;
    graph.add_input("x", DType::F32, Some(&IMAGE_SHAPE.map(Some)))?;
    graph.add_constant("w", View::new(&ramp(WEIGHT_SHAPE), WEIGHT_SHAPE)?)?;
    graph.add_node("Conv", ConvOptions::new().padding(Padding::SameUpper), &["x", "w"], &["y"])?;
    graph.add_output("y")?;
    Ok(graph)
}
