use crate::{Scratch, bytes, npy, onnx};

#[test]
fn a_bad_model_file_is_named_with_its_fault() {
    let scratch = Scratch::new();
    let model = scratch.read("relu.onnx");
    scratch.write("zero.onnx", "");
    scratch.write("half.onnx", &model[..model.len() / 2]);
    scratch.write("page.onnx", "<!DOCTYPE html><title>Sign in</title>");
    for command in ["run", "bench", "verify", "inspect"] {
        let reason = if cfg!(windows) { "not found" } else { "No such file" };
        scratch.fails(&format!("{command} absent.onnx"), &["absent.onnx", reason]);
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
    let report = scratch.exits(1, "inspect m.onnx").stdout;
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

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let scratch = Scratch::new();
    scratch.fails("op Relu x.npy --output /dev/full", &["/dev/full", "No space left"]);
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = scratch.command("inspect relu.onnx").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    crate::assert_holds(&String::from_utf8_lossy(&output.stderr), &["No space left"]);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_halfway_leaves_the_old_file_and_no_other() {
    let scratch = Scratch::new();
    scratch.write_floats("x.npy", "2000, 2", &[1.0; 4000]);
    scratch.write("y.npy", "old");
    let tenon = scratch.command("run relu.onnx --input x.npy --output-dir .");
    let output = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$@\"", "sh"])
        .arg(tenon.get_program())
        .args(tenon.get_args())
        .current_dir(&scratch.0)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    crate::assert_holds(&String::from_utf8_lossy(&output.stderr), &["y.npy", "too large"]);
    assert_eq!(scratch.read("y.npy"), b"old");
    assert_eq!(std::fs::read_dir(&scratch.0).unwrap().count(), 3);
}

#[test]
fn a_git_lfs_pointer_given_as_an_input_is_named() {
    let scratch = Scratch::new();
    scratch.write("x.npy", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
    scratch.fails("run relu.onnx --input x.npy", &["x.npy", "git lfs pull"]);
}

#[test]
fn a_name_neither_steers_the_terminal_nor_breaks_a_table() {
    let scratch = Scratch::new();
    let name = format!("\x1b[2J\n{}", "x".repeat(70_000));
    let graph = onnx::Graph::default().input(&name, onnx::F32, &[2]).node("Relu", &[&name], "y");
    scratch.write("m.onnx", graph.output("y").encode());
    let table = scratch.prints("inspect m.onnx", &["\\u001b[2J\\u000axxx"]);
    let notes = scratch.exits(0, "verify m.onnx").stderr;
    assert!(notes.contains("generated") && !(table + &notes).contains('\x1b'));
}
