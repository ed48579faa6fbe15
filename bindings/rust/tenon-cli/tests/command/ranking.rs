//! `tenon run --top` shows the model's probabilities, and invents none.

use crate::{Scratch, onnx};

/// The heading and the first cell of each row, for a graph from `x` to `y`.
fn top(count: usize, dims: &[i64], x: &[f32], nodes: fn(onnx::Graph) -> onnx::Graph) -> String {
    let scratch = Scratch::new();
    let graph = nodes(onnx::Graph::default().input("x", onnx::F32, dims));
    scratch.write("m.onnx", graph.output("y").encode());
    scratch.write_floats("x.npy", &dims.iter().map(|dim| format!("{dim},")).collect::<String>(), x);
    let stdout =
        scratch.exits(0, &format!("run m.onnx --input x.npy --top {count} --output-dir o"));
    assert_eq!(std::fs::read_dir(scratch.0.path().join("o")).unwrap().count(), 1);
    let cells = stdout.stdout.lines().filter_map(|line| line.split_whitespace().next());
    cells.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_sigmoid_is_shown_as_it_is() {
    let sigmoid = |graph: onnx::Graph| graph.node("Sigmoid", &["x"], "y");
    assert_eq!(top(1, &[1, 1], &[-4.0], sigmoid), "probability 1.80%");
    assert_eq!(top(2, &[1, 3], &[2.0, -4.0, 3.0], sigmoid), "probability 95.26% 88.08%");
    let samples = "probability 1.80% probability 50.00% probability 88.08%";
    assert_eq!(top(3, &[3, 1], &[-4.0, 0.0, 2.0], sigmoid), samples);
}

#[test]
fn logits_get_a_softmax_even_if_they_are_small() {
    let linear = |graph: onnx::Graph| graph.node("Add", &["x", "x"], "y");
    assert_eq!(top(2, &[1, 2], &[0.1, 0.35], linear), "probability 62.25% 37.75%");
    assert_eq!(top(2, &[2], &[0.1, 0.35], linear), "probability 62.25% 37.75%");
}

#[test]
fn a_lone_logit_or_regression_is_no_probability() {
    assert_eq!(top(1, &[1, 1], &[0.25], |graph| graph.node("Add", &["x", "x"], "y")), "score 0.5");
    assert_eq!(top(1, &[1, 1], &[7.5], |graph| graph.node("Abs", &["x"], "y")), "score 7.5");
}

#[test]
fn a_quantised_softmax_keeps_its_probabilities() {
    // The first class has 90%, and each other too little for a code.
    let mut logits = [0.0; 1000];
    logits[0] = (999.0f32 * 9.0).ln();
    fn codes(graph: onnx::Graph, name: &str) -> onnx::Graph {
        let graph = graph.constant("scale", &[], &[1.0 / 256.0]).node("Softmax", &["x"], "p");
        graph.node("QuantizeLinear", &["p", "scale"], name)
    }
    assert_eq!(top(1, &[1, 1000], &logits, |graph| codes(graph, "y")), "probability 89.84%");
    let floats = |graph| codes(graph, "q").node("DequantizeLinear", &["q", "scale"], "y");
    assert_eq!(top(1, &[1, 1000], &logits, floats), "probability 89.84%");
}
