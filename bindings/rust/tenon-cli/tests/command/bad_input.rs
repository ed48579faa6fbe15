use crate::{Scratch, bytes, npy, onnx};

#[test]
fn a_bad_model_file_is_named_with_its_fault() {
    let scratch = Scratch::new();
    let model = scratch.read("relu.onnx");
    scratch.write("zero.onnx", "");
    scratch.write("half.onnx", &model[..model.len() / 2]);
    scratch.write("page.onnx", "<!DOCTYPE html><title>Sign in</title>");
    for command in ["run", "bench", "verify", "inspect"] {
        scratch.fails(&format!("{command} absent.onnx"), &["absent.onnx", "No such file"]);
        scratch.fails(&format!("{command} zero.onnx"), &["zero.onnx", "empty"]);
        scratch.fails(&format!("{command} half.onnx"), &["half.onnx", "cut"]);
        scratch.fails(&format!("{command} page.onnx"), &["page.onnx", "ONNX"]);
    }
}

#[test]
fn unsupported_operators_are_all_listed() {
    let scratch = Scratch::new();
    let graph =
        onnx::Graph::default().input("x", onnx::F32, &[2, 2]).node("Frobnicate", &["x"], "a");
    scratch.write("m.onnx", graph.node("Quux", &["a"], "y").output("y").encode());
    scratch.fails("run m.onnx --input x=x.npy", &["Frobnicate", "Quux"]);
    let report = scratch.prints("inspect m.onnx", &["Unsupported:"]);
    crate::assert_holds(report.split_once("Unsupported:").unwrap().1, &["Frobnicate", "Quux"]);
}

#[test]
fn a_wrong_input_is_told_apart_from_the_expected_one() {
    let scratch = Scratch::new();
    scratch.write("bytes.npy", npy(1, "|u1", "False", "1, 2", &[1, 2]));
    scratch.write_floats("wide.npy", "1, 3", &[0.0; 3]);
    scratch.fails("run relu.onnx --input pixels=x.npy", &["pixels", "\"x\""]);
    scratch.fails("run relu.onnx --input x=bytes.npy", &["f32", "u8"]);
    scratch.fails("run relu.onnx --input x=wide.npy", &["2", "3"]);
    scratch.fails("run relu.onnx", &["x", "missing"]);
    scratch.fails("bench relu.onnx --shape pixels=1x2", &["pixels"]);
}

#[test]
fn a_bad_input_file_is_named_and_an_old_output_survives() {
    let scratch = Scratch::new();
    scratch.write("y.npy", "precious");
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b"1,2\n3,4\n", "not .npy"),
        (b"PK\x03\x04", ".npz"),
        (b"GIF89a", "JPEG or PNG"),
        (b"\x93NUMPY\x01", "header"),
        (&npy(1, "<f4", "False", "2, 2", &[0; 15]), "cut off"),
        (&npy(1, "<f4", "False", "4294967296, 4294967296", &[]), "cut off"),
        (&npy(1, "<c8", "False", "1, 2", &[0; 16]), "c8"),
        (&npy(1, "|b1", "False", "1, 2", &[1, 2]), "0 or 1"),
    ];
    for (content, cause) in cases {
        scratch.write("bad", content);
        scratch.fails("run relu.onnx --input x=bad --output-dir .", &["cannot read bad", cause]);
    }
    assert_eq!(scratch.read("y.npy"), b"precious");
}

#[test]
fn integers_are_narrowed_only_if_they_fit() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().input("x", onnx::I32, &[1]).node("Neg", &["x"], "y");
    scratch.write("m.onnx", graph.output("y").encode());
    let file = |value| npy(1, "<i8", "False", "1,", &bytes(&[value], i64::to_le_bytes));
    scratch.write("x.npy", file(12345));
    scratch.prints("run m.onnx --input x.npy", &["-12345"]);
    scratch.write("x.npy", file(1 << 31));
    scratch.fails("run m.onnx --input x.npy", &["i32", "2147483648"]);
}

#[test]
fn bad_usage_exits_with_2() {
    let scratch = Scratch::new();
    for line in [
        "walk",
        "run",
        "run relu.onnx --input x=x.npy --input x=x.npy",
        "bench relu.onnx --runs 0",
        "bench relu.onnx --shape x=1xq",
        "bench relu.onnx --backend gpu",
        "bench relu.onnx --require FAST",
        "tune relu.onnx",
        "op Softmax x.npy --attr axis=last",
        "op Softmax x.npy --json",
    ] {
        assert_eq!(scratch.exits(2, line).stdout, "");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = scratch.command("ops").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
