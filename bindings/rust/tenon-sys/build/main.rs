//! Links libtenon.a from `TENON_LIB_DIR`, or builds it from the sources in `source/`.

mod offline;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const ARCHIVE: &str = "libtenon.a";
const WAY_OUT: &str = "or set TENON_LIB_DIR to a folder that holds libtenon.a";

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    println!("cargo::rerun-if-env-changed=TENON_LIB_DIR");
    if env::var_os("DOCS_RS").is_some() {
        return ExitCode::SUCCESS;
    }
    let folder = match env::var_os("TENON_LIB_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => use_prebuilt(folder.into()),
        None => build_with_bazel(),
    };
    match folder {
        Ok(folder) => {
            println!("cargo::rustc-link-search=native={}", folder.display());
            println!("cargo::rustc-link-lib=static=tenon");
            println!("cargo::rustc-link-lib=stdc++");
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn use_prebuilt(folder: PathBuf) -> Result<PathBuf, String> {
    if folder.is_relative() {
        return Err(format!("TENON_LIB_DIR must be an absolute path, but is {folder:?}"));
    }
    let archive = folder.join(ARCHIVE);
    if !archive.is_file() {
        return Err(format!("TENON_LIB_DIR is {folder:?}, which holds no {ARCHIVE}"));
    }
    println!("cargo::rerun-if-changed={}", archive.display());
    Ok(folder)
}

fn build_with_bazel() -> Result<PathBuf, String> {
    let (target, host) = (cargo_variable("TARGET")?, cargo_variable("HOST")?);
    let (config, compiler) = match target.as_str() {
        "x86_64-unknown-linux-gnu" | "aarch64-unknown-linux-gnu" if target == host => {
            (None, env::var("CC").unwrap_or_else(|_| "gcc".into()))
        }
        "aarch64-unknown-linux-gnu" => (Some("--config=aarch64"), "aarch64-linux-gnu-gcc".into()),
        _ => {
            return Err(format!(
                "cannot build Tenon for {target} on {host}. Build for x86-64 or aarch64 Linux \
                 with glibc, {WAY_OUT}"
            ));
        }
    };
    // Links in a checkout and copies in a package, so neither has to search for the sources.
    let source = Path::new(&cargo_variable("CARGO_MANIFEST_DIR")?).join("source");
    let launcher = source.join("tools/bazel");
    if !launcher.is_file() {
        return Err(format!("{launcher:?} is missing. Check out symbolic links, {WAY_OUT}"));
    }
    println!("cargo::rerun-if-changed={}", source.display());
    println!("cargo::rerun-if-env-changed=CC");
    require_cxx_compiler(&compiler)?;

    let out = PathBuf::from(cargo_variable("OUT_DIR")?);
    let work = out.join("bazel");
    let status = Command::new(&launcher)
        .current_dir(&source)
        .envs(offline::is_requested().then_some(("TENON_OFFLINE", "1")))
        // Without a server, nothing outlives this script.
        .arg("--batch")
        .arg(format!("--output_base={}", work.join("base").display()))
        .args(["build", "--compilation_mode=opt", "--curses=no"])
        .arg(format!("--symlink_prefix={}", work.join("link-").display()))
        .arg(format!("--jobs={}", cargo_variable("NUM_JOBS")?))
        .args(config)
        .arg("//capi:libtenon_a")
        // Cargo reads this script's stdout as instructions.
        .stdout(std::io::stderr())
        .status()
        .map_err(|error| format!("cannot run {launcher:?}: {error}. Install bash, {WAY_OUT}"))?;
    if !status.success() {
        return Err(format!("Bazel could not build {ARCHIVE}. Fix the cause above, {WAY_OUT}"));
    }

    // Bazel's own folder also holds libtenon.so and objects, which the linker must not find.
    let folder = out.join("lib");
    let built = work.join("link-bin/capi").join(ARCHIVE);
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::write(folder.join(ARCHIVE), std::fs::read(&built)?))
        .map_err(|error| format!("cannot copy {built:?} to {folder:?}: {error}"))?;
    // Hundreds of megabytes, which Bazel's disk cache also has. Failing to free them harms nothing.
    let _ = std::fs::remove_dir_all(work);
    Ok(folder)
}

/// Bazel would find this out only after it has been installed and has fetched every source.
fn require_cxx_compiler(compiler: &str) -> Result<(), String> {
    let flags = ["-x", "c++", "-std=c++20", "-fsyntax-only", "-include", "span", "/dev/null"];
    match Command::new(compiler).args(flags).output() {
        Ok(output) if output.status.success() => Ok(()),
        _ => Err(format!(
            "`{compiler}` cannot compile C++20. Install it with its C++ part, {WAY_OUT}"
        )),
    }
}

fn cargo_variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|error| format!("{name}: {error}"))
}
