//! The names of a classifier's classes.

use std::path::Path;

use anyhow::{Context, Result};

/// One label a line, in the order of the classes.
pub fn read(path: &Path) -> Result<Vec<String>> {
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {} as UTF-8 labels", path.display()))?;
    let text = text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n");
    Ok(text.split_terminator(['\n', '\r']).map(|line| line.trim().to_owned()).collect())
}
