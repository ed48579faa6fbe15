//! Whether Cargo is offline. It does not tell build scripts, so this looks where Cargo does.

use std::path::PathBuf;
use std::{env, fs};

pub fn is_requested() -> bool {
    #[cfg(unix)]
    let cargo = PathBuf::from(format!("/proc/{}", std::os::unix::process::parent_id()));
    #[cfg(not(unix))]
    let cargo = PathBuf::new();
    let line = fs::read(cargo.join("cmdline")).unwrap_or_default();
    let line = String::from_utf8_lossy(&line).replace(' ', "");
    let mut arguments = line.split('\0').take_while(|&argument| argument != "--");
    let says_so = |argument: &str| {
        matches!(argument, "--offline" | "--frozen") || argument.ends_with("net.offline=true")
    };
    if arguments.any(says_so) {
        return true;
    }
    if let Ok(value) = env::var("CARGO_NET_OFFLINE") {
        return value == "true";
    }
    let start = fs::read_link(cargo.join("cwd")).unwrap_or_default();
    let folders = start.ancestors().map(|folder| folder.join(".cargo"));
    folders
        .chain(env::var_os("CARGO_HOME").map(PathBuf::from))
        .filter_map(|folder| fs::read_to_string(folder.join("config.toml")).ok())
        .find_map(|config| setting_in(&config))
        .unwrap_or(false)
}

/// `net.offline` is the only key of that name, which spares every user a TOML parser.
fn setting_in(config: &str) -> Option<bool> {
    config.lines().find_map(|line| {
        let (key, value) = line.split('#').next()?.split_once('=')?;
        matches!(key.trim(), "offline" | "net.offline").then(|| value.trim() == "true")
    })
}
