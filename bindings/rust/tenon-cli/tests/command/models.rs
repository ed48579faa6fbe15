use crate::{Scratch, assert_holds, onnx};

fn with_convolution() -> Scratch {
    let scratch = Scratch::new();
    let weights: Vec<_> = (0..8 * 8 * 9).map(|i| (i % 7) as f32 / 3.0 - 1.0).collect();
    let graph = onnx::Graph::default()
        .input("x", onnx::F32, &[-1, 8, 12, 12])
        .constant("w", &[8, 8, 3, 3], &weights)
        .node("Conv", &["x", "w"], "c")
        .node("Relu", &["c"], "y");
    scratch.write("conv.onnx", graph.output("y").encode());
    scratch
}

#[test]
fn inspect_shows_ports_and_operators() {
    let words = ["f32", "[batch, 8, 12, 12]", "Conv", "2 nodes, 2304 bytes", "is supported"];
    with_convolution().prints("inspect conv.onnx", &words);
}

#[test]
fn bench_reports_times_and_steps() {
    let scratch = with_convolution();
    let report = scratch.json("bench conv.onnx --runs 3 --threads 1 --json --profile");
    assert!(report["load_ms"].is_f64() && report["median_ms"].is_f64(), "{report}");
    assert!(report["runs"] == 3 && report["threads"] == 1, "{report}");
    let step = &report["steps"][0];
    assert!(step["op"] == "Conv+Relu" && step["median_ms"].is_f64(), "{report}");
    assert_ne!(step["algorithm"], "naive");

    let output = scratch.exits(0, "bench conv.onnx --runs 2 --profile --shape x=2x8x5x5");
    assert_holds(&output.stdout, &["Conv+Relu", "copied bytes", "median"]);
    assert_holds(&output.stderr, &["generated x as f32 2x8x5x5"]);
    assert!(!output.stderr.contains("naive"), "{}", output.stderr);
}

#[test]
fn bench_names_a_naive_kernel_that_takes_much_of_the_run() {
    let output = with_convolution().exits(0, "bench conv.onnx --runs 1 --json --backend naive");
    assert_holds(&output.stderr, &["the naive kernel of Conv+Relu takes 100% of a run"]);
}

#[test]
fn a_profile_opens_a_branch() {
    let scratch = Scratch::new();
    let inner = onnx::Graph::default().node("Relu", &["x"], "inner").output("inner");
    let graph = onnx::Graph::default().input("x", onnx::F32, &[8]).input("c", onnx::BOOL, &[]);
    scratch.write("m.onnx", graph.branch("c", &inner, "y").output("y").encode());
    let report = scratch.json("bench m.onnx --runs 2 --json --profile");
    let (outer, inner) = (&report["steps"][0], &report["steps"][1]);
    assert!(outer["op"] == "If" && outer["parent"].is_null(), "{report}");
    assert!(inner["algorithm"] == "simd.unary" && inner["parent"] == 0, "{report}");
    scratch.prints("bench m.onnx --runs 2 --profile", &[" > to_inner"]);
}

#[test]
fn a_model_can_be_drawn_traced_and_dumped() {
    let scratch = with_convolution();
    scratch.prints("inspect conv.onnx --graphviz", &["digraph", "Conv+Relu"]);
    scratch.exits(0, "bench conv.onnx --runs 1 --trace trace.json");
    let trace: serde_json::Value = serde_json::from_slice(&scratch.read("trace.json")).unwrap();
    assert_eq!(trace["traceEvents"][0]["name"], "Conv+Relu");

    scratch.write_floats("x.npy", "1, 8, 12, 12", &[1.0; 8 * 12 * 12]);
    scratch.exits(0, "run conv.onnx --input x=x.npy --no-passes --dump steps --output-dir out");
    let (shape, sums) = scratch.read_npy::<f32>("steps/00000_c.npy");
    let clamped = sums.iter().map(|sum| sum.max(0.0)).collect();
    assert_eq!((shape, clamped), scratch.read_npy::<f32>("out/y.npy"));
}

#[test]
fn options_steer_the_algorithm() {
    let scratch = with_convolution();
    let step = |option| {
        scratch.json(&format!("bench conv.onnx --runs 1 --json {option}"))["steps"][0].clone()
    };
    for option in ["--backend naive", "--algorithm naive", "--require naive"] {
        assert_eq!(step(option)["algorithm"], "naive", "{option}");
    }
    assert_eq!(step("--backend xnnpack")["algorithm"], "xnnpack.conv");
    assert_eq!(step("--workspace-limit 0K")["workspace_bytes"], 0);
    assert_eq!(step("--no-passes")["op"], "Conv");
    assert_holds(step("--reproducible")["attributes"].as_str().unwrap(), &["REPRODUCIBLE"]);
    scratch.fails("bench conv.onnx --forbid REPRODUCIBLE --require NAIVE", &["REPRODUCIBLE"]);
}

#[test]
fn verify_reports_what_bf16_costs() {
    let scratch = with_convolution();
    let forced = "verify conv.onnx --algorithm simd.conv_bf16";
    scratch.fails(forced, &["unless the precision is bf16"]);
    scratch.prints(&format!("{forced} --precision bf16"), &["in bf16, an output moves by", "e-3"]);
    scratch.prints("verify conv.onnx --precision bf16 --backend naive", &["No step ran in bf16"]);
}

#[test]
fn generated_indices_fit_a_table_of_two() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().input("ids", onnx::I64, &[-1, 64]);
    let graph =
        graph.constant("table", &[2, 1], &[1.0, 2.0]).node("Gather", &["table", "ids"], "y");
    scratch.write("m.onnx", graph.output("y").encode());
    assert_holds(&scratch.exits(0, "bench m.onnx --runs 1").stderr, &["ids as i64 1x64"]);
}

#[test]
fn verify_prints_each_step_and_the_first_nan() {
    let scratch = with_convolution();
    let line = "verify conv.onnx --backend xnnpack";
    let report = scratch.prints(line, &["Conv+Relu", "xnnpack.conv", "agree with naive"]);
    assert_eq!(scratch.prints(line, &[]), report);

    let graph = onnx::Graph::default().input("x", onnx::F32, &[2, 2]).node("Sqrt", &["x"], "root");
    scratch.write("m.onnx", graph.node("Neg", &["root"], "y").output("y").encode());
    let output = scratch.exits(1, "verify m.onnx --input x=x.npy");
    assert_holds(&output.stdout, &["NaN or an infinity is \"to_root\"", "FAILED", "1 of 1 steps"]);
    assert_holds(&output.stderr, &["output 'y': it holds a NaN", "'to_root' (Sqrt)"]);
}

#[test]
fn verify_says_when_an_input_holds_a_nan() {
    let scratch = Scratch::new();
    scratch.write_floats("x.npy", "1, 2", &[1.0, f32::NAN]);
    let output = scratch.exits(1, "verify relu.onnx --input x=x.npy");
    assert_holds(&output.stdout, &["The input \"x\" holds a NaN"]);
    assert_holds(&output.stderr, &["a NaN in input 'x'"]);

    scratch.write_floats("x.npy", "1, 2", &[1.0, f32::NEG_INFINITY]);
    scratch.prints("verify relu.onnx --input x=x.npy", &["The input \"x\"", "1 of 1 outputs pass"]);
}

#[test]
fn an_initializer_that_is_an_input_can_be_fed() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().input("x", onnx::F32, &[2, 2]).input("gain", onnx::F32, &[]);
    let graph = graph.constant("gain", &[], &[2.0]).node("Mul", &["x", "gain"], "y");
    scratch.write("m.onnx", graph.output("y").encode());
    scratch.write_floats("three.npy", "", &[3.0]);
    scratch.prints("run m.onnx --input x.npy", &["2.0 -4.0 6.0 8.0"]);
    for inputs in ["x=x.npy --input gain=three.npy", "gain=three.npy --input x.npy"] {
        scratch.prints(&format!("run m.onnx --input {inputs}"), &["3.0 -6.0 9.0 12.0"]);
    }
    scratch.prints("verify m.onnx --input gain=three.npy", &["1 of 1 outputs pass"]);
    scratch.prints("inspect m.onnx", &["gain"]);
}

#[test]
fn a_later_opset_is_refused_unless_it_is_read_as_the_newest() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().input("x", onnx::F32, &[2, 2]).node("Relu", &["x"], "y");
    scratch.write("m.onnx", graph.output("y").encode_at(99));
    scratch.fails("run m.onnx --input x.npy", &["99", "29", "--assume-newest-opset"]);
    assert_holds(&scratch.exits(1, "inspect m.onnx").stdout, &["Unsupported:", "99"]);
    scratch.prints("run m.onnx --input x.npy --assume-newest-opset", &["1.0 0.0 3.0 4.0"]);
    scratch.prints("inspect m.onnx --assume-newest-opset", &["Everything is supported"]);
}

#[test]
fn verify_names_a_step_that_is_off() {
    let scratch = Scratch::new();
    // Summed in f32, the large terms swallow the small ones before they cancel.
    let mut row = [1f32; 64];
    row[..32].fill(1e9);
    row[63] = -32e9;
    scratch.write_floats("x.npy", "1, 64", &row);
    let graph = onnx::Graph::default().input("x", onnx::F32, &[1, 64]);
    let graph = graph.constant("w", &[64, 16], &[1.0; 1024]).node("MatMul", &["x", "w"], "y");
    scratch.write("m.onnx", graph.output("y").encode());
    let output = scratch.exits(1, "verify m.onnx --input x=x.npy");
    assert_holds(&output.stdout, &["MISMATCH", "first that is off is \"to_y\""]);
}

#[test]
fn tune_writes_a_cache_and_a_damaged_one_is_reported() {
    let scratch = with_convolution();
    scratch.prints("tune conv.onnx --cache tuned", &["\nbefore ", "\nafter "]);
    assert_holds(&String::from_utf8(scratch.read("tuned")).unwrap(), &["Conv"]);
    let bench = "bench conv.onnx --runs 1 --cache tuned";
    assert!(!scratch.exits(0, bench).stderr.contains("warning"));
    scratch.write("tuned", "damaged");
    assert_holds(&scratch.exits(0, bench).stderr, &["warning", "tuned"]);
}

#[test]
fn inspect_tells_a_sequence_from_a_tensor() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().optional_sequence_input("s", onnx::F32);
    scratch.write("m.onnx", graph.node("OptionalHasElement", &["s"], "y").output("y").encode());
    scratch.prints("inspect m.onnx", &["optional sequence of f32"]);
}
