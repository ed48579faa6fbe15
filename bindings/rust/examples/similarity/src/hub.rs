//! Fetches a model's files into Hugging Face's standard cache, which other tools share.
//!
//! The hf-hub crate does this too, but its HTTP and TLS stacks take longer to compile than the
//! rest of this workspace, and without OpenSSL it ignores the system's certificates.

use std::env;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// Gives the folder that holds `files`. The network is used only if one of them is not cached.
pub fn fetch(repository: &str, files: &[&str]) -> Result<PathBuf> {
    let root = cache_folder()?.join(format!("models--{}", repository.replace('/', "--")));
    let snapshot = |commit: &str| root.join("snapshots").join(commit.trim());
    let main = root.join("refs/main");
    let cached = fs::read_to_string(&main).ok().map(|commit| snapshot(&commit));
    if let Some(folder) = cached.filter(|folder| files.iter().all(|f| folder.join(f).exists())) {
        return Ok(folder);
    }
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    ensure!(!["1", "on", "true", "yes"].contains(&&*offline), "HF_HUB_OFFLINE is set");

    let agent = agent();
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let url = |revision: &str, file: &str| {
        format!("{}/{repository}/resolve/{revision}/{file}", endpoint.trim_end_matches('/'))
    };
    let commit = commit_of(&agent, &url("main", files[0]))?;
    let folder = snapshot(&commit);
    for file in files.iter().filter(|file| !folder.join(file).exists()) {
        download(&agent, &url(&commit, file), &folder.join(file))
            .with_context(|| format!("downloading {file}"))?;
    }
    write_whole(&main, commit.as_bytes())?;
    Ok(folder)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache_folder() -> Result<PathBuf> {
    let under = |name, rest| variable(name).map(|folder| Path::new(&folder).join(rest));
    under("HF_HUB_CACHE", "")
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(env::home_dir()?.join(".cache/huggingface/hub")))
        .context("neither HF_HOME nor HOME is set")
}

#[allow(
    deprecated,
    reason = "ring is not post-quantum, but the files are public and it builds fast"
)]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().tls_config(tls.build());
    config.timeout_connect(Some(Duration::from_secs(20))).build().into()
}

/// The hub names the commit in its own answer, which may redirect to a server that does not.
fn commit_of(agent: &Agent, url: &str) -> Result<String> {
    let response = agent.head(url).config().max_redirects(0).build().call()?;
    let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    // It becomes a folder's name.
    let commit = commit.filter(|c| c.len() == 40 && c.chars().all(|c| c.is_ascii_hexdigit()));
    Ok(commit.with_context(|| format!("{url} names no commit"))?.into())
}

fn download(agent: &Agent, url: &str, path: &Path) -> Result<()> {
    let body = agent.get(url).call()?.into_body();
    let name = path.file_name().unwrap_or_default().display().to_string();
    if !io::stderr().is_terminal() {
        eprintln!("Downloading {name}");
    }
    let template = "Downloading {msg} [{bar:30}] {bytes}/{total_bytes} {bytes_per_sec}";
    let style = ProgressStyle::with_template(template)?.progress_chars("=> ");
    let bar = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_message(name);
    write_whole(path, bar.wrap_read(body.into_reader()))?;
    bar.finish();
    Ok(())
}

/// An interrupted download must not pass for a cached file.
fn write_whole(path: &Path, mut source: impl Read) -> Result<()> {
    let folder = path.parent().context("the path has no folder")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    // Not private, as a temporary file would be.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    io::copy(&mut source, &mut file)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
