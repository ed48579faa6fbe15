//! Finds Tenon's own sources, and finds or fetches the third-party libraries.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, WAY_OUT, cargo_variable, offline, plan};

pub struct Sources {
    pub own: PathBuf,
    /// Holds a folder for each pin.
    pub third_party: PathBuf,
}

impl Sources {
    /// Whatever is fetched is unpacked under `scratch`.
    pub fn find(scratch: &Path) -> Result<Self> {
        let package = PathBuf::from(cargo_variable("CARGO_MANIFEST_DIR")?);
        // A package has copies there and a checkout has links, unless its git writes no links.
        let mut own = package.join("source");
        if !own.join("core").is_dir() {
            own = package.join("../../..");
        }
        for folder in ["capi", "core", "third_party"] {
            println!("cargo::rerun-if-changed={}", own.join(folder).display());
        }
        let mut third_party = package.join("vendor");
        if !third_party.is_dir() {
            third_party = scratch.join("vendor");
            for (name, arguments) in plan::PINS {
                fetch(&own, arguments, &third_party.join(name))?;
            }
        }
        Ok(Self { own, third_party })
    }

    /// For whoever ships the program.
    pub fn copy_licences(&self, folder: &Path) -> Result<()> {
        for (name, _) in plan::PINS {
            fs::create_dir_all(folder.join(name))?;
            for entry in fs::read_dir(self.locate(name))? {
                let entry = entry?;
                if entry.file_name().to_string_lossy().starts_with("LICENSE") {
                    // A copy would keep a read-only file's mode, and fail the next time.
                    fs::write(folder.join(name).join(entry.file_name()), fs::read(entry.path())?)?;
                }
            }
        }
        Ok(())
    }

    /// A path of the plan.
    pub fn locate(&self, path: &str) -> PathBuf {
        if path.starts_with("tenon_") { &self.third_party } else { &self.own }.join(path)
    }
}

fn fetch(root: &Path, arguments: &[&str], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let status = Command::new("bash")
        .arg(root.join("third_party/fetch.sh"))
        .args(arguments)
        .current_dir(folder)
        .envs(offline::is_requested().then_some(("TENON_OFFLINE", "1")))
        // Cargo reads this script's stdout as instructions.
        .stdout(std::io::stderr())
        .status()
        .map_err(|error| {
            format!("cannot run bash to fetch sources: {error}. Install it, {WAY_OUT}")
        })?;
    if !status.success() {
        return Err(
            format!("a third-party source is missing. Fix the cause above, {WAY_OUT}").into()
        );
    }
    Ok(())
}
