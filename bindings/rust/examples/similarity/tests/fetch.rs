//! The example's downloads, from a mock hub on loopback. tests/models runs it on the real model.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// Answers every request with "junk", under a header that promises `length` bytes.
fn serve(length: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let body = if request[0].starts_with("HEAD") { "" } else { "junk" };
            let headers = format!("x-repo-commit: {COMMIT}\r\ncontent-length: {length}");
            let response =
                format!("HTTP/1.1 200 OK\r\nconnection: close\r\n{headers}\r\n\r\n{body}");
            stream.write_all(response.as_bytes()).unwrap();
        }
    });
    endpoint
}

fn failure(home: &Path, variable: (&str, &str)) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_similarity"));
    let output = command.env_clear().env("HF_HOME", home).envs([variable]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn only_whole_files_enter_the_standard_cache_and_then_serve_offline() {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join("hub/models--Xenova--all-MiniLM-L6-v2");
    let snapshot = root.join("snapshots").join(COMMIT);
    let offline = || failure(home.path(), ("HF_HUB_OFFLINE", "1"));
    assert!(offline().contains("--model DIR"));

    let cut_off = failure(home.path(), ("HF_ENDPOINT", &serve(5)));
    assert!(cut_off.contains("--model DIR"), "{cut_off}");
    assert_eq!(snapshot.read_dir().unwrap().count(), 0);

    // Junk is no tokenizer, so from here the example gets as far as loading it.
    for message in [failure(home.path(), ("HF_ENDPOINT", &serve(4))), offline()] {
        assert!(message.contains("cannot load"), "{message}");
    }
    assert_eq!(std::fs::read_to_string(snapshot.join("onnx/model.onnx")).unwrap(), "junk");
    assert_eq!(std::fs::read_to_string(root.join("refs/main")).unwrap(), COMMIT);
}
