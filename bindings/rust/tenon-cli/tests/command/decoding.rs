use crate::{Scratch, assert_holds, onnx};

/// Its logits are the embeddings, and its state is the largest token so far.
fn with_model() -> Scratch {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default()
        .input("input_ids", onnx::I64, &[1, -1])
        .input("past", onnx::I64, &[1, 1])
        .constant("table", &[256, 2], &[0.5; 512])
        .node("Gather", &["table", "input_ids"], "logits")
        .node("ReduceMax", &["input_ids"], "largest")
        .node("Max", &["past", "largest"], "present");
    scratch.write("decoder.onnx", graph.output("logits").output("present").encode());
    scratch
}

#[test]
fn bench_times_a_prompt_and_tokens() {
    let scratch = with_model();
    let report = scratch.json("bench decoder.onnx --decode 300,4 --json --profile");
    assert!(["prompt_ms", "token_ms"].iter().all(|key| report[key].as_f64() > Some(0.0)));
    assert_eq!((&report["prompt_tokens"], &report["new_tokens"]), (&300.into(), &4.into()));
    assert_holds(&report["steps"].to_string(), &["Gather", "Slice"]);
    scratch.prints("bench decoder.onnx --decode 5,2", &["prompt", "tokens a second"]);
}

#[test]
fn bench_says_what_keeps_it_from_decoding() {
    let scratch = with_model();
    for lengths in ["5", "0,1", "5,x"] {
        let output = scratch.exits(2, &format!("bench decoder.onnx --decode {lengths}"));
        assert_holds(&output.stderr, &["such as 128,64"]);
    }
    scratch.fails("bench relu.onnx --decode 5,2", &["an output named 'logits'"]);
}
