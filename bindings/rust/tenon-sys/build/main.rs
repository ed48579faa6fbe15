//! Links libtenon.a from `TENON_LIB_DIR`, or compiles it with the `cc` crate.

mod compile;
mod isolation;
mod offline;
#[rustfmt::skip]
mod plan;
mod sources;
mod units;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ARCHIVE: &str = "libtenon.a";
const WAY_OUT: &str = "or set TENON_LIB_DIR to a folder that holds libtenon.a";

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    println!("cargo::rerun-if-env-changed=TENON_LIB_DIR");
    if env::var_os("DOCS_RS").is_some() {
        return ExitCode::SUCCESS;
    }
    if let Err(message) = link() {
        eprintln!("error: {message}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn link() -> Result<()> {
    let folder = match env::var_os("TENON_LIB_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => use_prebuilt(folder.into())?,
        None => compile::library()?,
    };
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static=tenon");
    for library in system_libraries()? {
        println!("cargo::rustc-link-lib={library}");
    }
    Ok(())
}

fn use_prebuilt(folder: PathBuf) -> Result<PathBuf> {
    if folder.is_relative() {
        return Err(format!("TENON_LIB_DIR must be an absolute path, but is {folder:?}").into());
    }
    let archive = folder.join(ARCHIVE);
    if !archive.is_file() {
        return Err(format!("TENON_LIB_DIR is {folder:?}, which holds no {ARCHIVE}").into());
    }
    println!("cargo::rerun-if-changed={}", archive.display());
    Ok(folder)
}

/// The C++ runtime, which `CXXSTDLIB` names as it does for `cc`, and what Abseil needs.
fn system_libraries() -> Result<Vec<String>> {
    let os = cargo_variable("CARGO_CFG_TARGET_OS")?;
    let is_apple = cargo_variable("CARGO_CFG_TARGET_VENDOR")? == "apple";
    let target = cargo_variable("TARGET")?;
    let usual = match os.as_str() {
        _ if target.ends_with("msvc") => "",
        _ if is_apple || target.ends_with("gnullvm") => "c++",
        "emscripten" | "freebsd" | "openbsd" | "wasi" => "c++",
        "android" => "c++_shared",
        _ => "stdc++",
    };
    let names = [format!("CXXSTDLIB_{}", target.replace('-', "_")), "CXXSTDLIB".into()];
    names.iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
    let runtime = names.iter().find_map(|name| env::var(name).ok()).unwrap_or(usual.into());
    let others: &[&str] = if os == "windows" { &["advapi32", "dbghelp"] } else { &[] };
    let all = [runtime.as_str()].into_iter().chain(others.iter().copied());
    Ok(all.filter(|name| !name.is_empty()).map(String::from).collect())
}

fn cargo_variable(name: &str) -> Result<String> {
    env::var(name).map_err(|error| format!("{name}: {error}").into())
}
