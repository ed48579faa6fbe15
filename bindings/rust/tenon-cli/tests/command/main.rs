//! The real binary, on files that the tests write.

mod bad_input;
mod decoding;
mod formats;
mod images;
mod models;
mod onnx;
mod operators;
mod ranking;

use std::fs;
use std::process::Command;

/// A folder in which the command runs.
struct Scratch(tempfile::TempDir);

struct Output {
    stdout: String,
    stderr: String,
}

impl Scratch {
    /// With `relu.onnx`, whose `y` is `Relu(x)` for f32 [batch, 2], and an `x.npy` for it.
    fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        let relu = onnx::Graph::default().input("x", onnx::F32, &[-1, 2]).node("Relu", &["x"], "y");
        scratch.write("relu.onnx", relu.output("y").encode());
        scratch.write_floats("x.npy", "2, 2", &[1.0, -2.0, 3.0, 4.0]);
        scratch
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn write_floats(&self, name: &str, shape: &str, values: &[f32]) {
        self.write(name, npy(1, "<f4", "False", shape, &bytes(values, f32::to_le_bytes)));
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn read_npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let bytes = self.read(name);
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        (file.shape().into(), file.into_vec().unwrap())
    }

    fn command(&self, line: &str) -> Command {
        // Under `cargo test --target`, the command needs the same emulator as this test.
        let emulator = std::env::var("TENON_EMULATOR").unwrap_or_default();
        let mut words = emulator.split_whitespace().chain([env!("CARGO_BIN_EXE_tenon")]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        command.args(line.split(' ')).current_dir(&self.0);
        command
    }

    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        assert_eq!(output.status.code(), Some(code), "tenon {line}\n{stdout}{stderr}");
        Output { stdout, stderr }
    }

    #[track_caller]
    fn prints(&self, line: &str, words: &[&str]) -> String {
        let stdout = self.exits(0, line).stdout;
        assert_holds(&stdout, words);
        stdout
    }

    #[track_caller]
    fn fails(&self, line: &str, words: &[&str]) {
        let output = self.exits(1, line);
        assert_holds(&output.stderr, words);
        assert_eq!(output.stdout, "");
    }

    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.exits(0, line).stdout).unwrap()
    }
}

#[track_caller]
fn assert_holds(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "expected {words:?} in:\n{text}");
}

fn bytes<T: Copy, const N: usize>(values: &[T], encode: fn(T) -> [u8; N]) -> Vec<u8> {
    values.iter().copied().flat_map(encode).collect()
}

fn npy(version: u8, descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    let length = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), data].concat()
}
