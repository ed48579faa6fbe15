//! Lines, tables and progress bars that do not panic on a closed pipe.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A line of results on stdout. A failed write returns from the calling function.
macro_rules! say {
    ($($argument:tt)*) => { $crate::print::line(format_args!($($argument)*))? };
}

/// A line on stderr, where a failed write has nobody left to tell.
macro_rules! note {
    ($($argument:tt)*) => {{
        use std::io::Write;
        let text = $crate::print::escape_controls(&format!($($argument)*), "\n");
        let _ = writeln!(std::io::stderr(), "{text}");
    }};
}

/// A model's names must not steer the terminal.
pub fn escape_controls(text: &str, kept: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        if c.is_control() && !kept.contains(c) {
            plain += &format!("\\u{:04x}", u32::from(c));
        } else {
            plain.push(c);
        }
    }
    plain
}

pub fn line(text: fmt::Arguments) -> Result<()> {
    let text = escape_controls(&text.to_string(), "\n");
    match writeln!(io::stdout(), "{text}") {
        // The reader has seen enough, but files and the exit code are still owed.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

/// A longer cell just sticks out.
const WIDEST_COLUMN: usize = 100;

/// Prints aligned columns. Those whose heading starts with `>` align to the right.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    let titles = headings.map(|heading| heading.trim_start_matches('>').to_owned());
    let rows = rows.into_iter().map(|row| row.map(|cell| escape_controls(&cell, "")));
    let rows: Vec<_> = std::iter::once(titles).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|i| {
        rows.iter().map(|row| row[i].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
    });
    for row in &rows {
        let cells = row.iter().zip(widths).zip(headings).map(|((cell, width), heading)| {
            if heading.starts_with('>') {
                format!("{cell:>width$}")
            } else {
                format!("{cell:width$}")
            }
        });
        say!("{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }
    Ok(())
}

/// A shape as `--shape` takes it.
pub fn shape(dims: &[impl ToString]) -> String {
    if dims.is_empty() {
        return "scalar".into();
    }
    dims.iter().map(ToString::to_string).collect::<Vec<_>>().join("x")
}

/// A bar on stderr, drawn only on a terminal and cleared when dropped.
pub fn progress_bar(task: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}")
        .expect("the template is valid")
        .progress_chars("=> ");
    ProgressBar::no_length()
        .with_style(style)
        .with_prefix(task)
        .with_finish(ProgressFinish::AndClear)
}

/// Shows that step `index` of `count` is done.
pub fn advance(bar: &ProgressBar, index: usize, count: usize, name: &str) {
    bar.set_length(count as u64);
    bar.set_position(index as u64 + 1);
    bar.set_message(escape_controls(name, ""));
}
