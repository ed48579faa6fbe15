//! The best classes of a classifier's output, by name.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tenon::{DType, Tensor, ops};

use crate::print;

/// One label a line, in the order of the classes.
pub fn read(path: &Path) -> Result<Vec<String>> {
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {} as UTF-8 labels", path.display()))?;
    let lines = text.trim_start_matches('\u{feff}').trim_end().lines();
    Ok(lines.map(|line| line.trim().to_owned()).collect())
}

/// Prints the `count` best classes of each sample.
pub fn print_top(output: &Tensor, count: usize, labels: Option<&[String]>) -> Result<()> {
    let shape = output.shape();
    // Some classifiers end in 1x1 spatial axes.
    let classes = shape.iter().rev().copied().find(|&dim| dim != 1).unwrap_or(1);
    ensure!(classes != 0, "expected scores to rank, got {output:?}");
    if let Some(actual) = labels.map(<[_]>::len) {
        ensure!(actual == classes, "expected {classes} labels, one for each class, got {actual}");
    }
    let scores = ops::cast(output, DType::F64)?;
    for (sample, scores) in scores.as_slice::<f64>()?.chunks(classes).enumerate() {
        if sample != 0 {
            say!("");
        }
        let mut ranked: Vec<_> = probabilities(scores).into_iter().enumerate().collect();
        ranked.sort_by(|a, b| scores[b.0].total_cmp(&scores[a.0]));
        let rows = ranked.into_iter().take(count).map(|(class, probability)| {
            let label = labels.map(|labels| labels[class].clone()).unwrap_or_default();
            [format!("{:.2}%", probability * 100.0), class.to_string(), label]
        });
        print::table([">probability", ">class", labels.map_or("", |_| "label")], rows)?;
    }
    Ok(())
}

/// Softmax, unless the model has already applied it.
fn probabilities(scores: &[f64]) -> Vec<f64> {
    if scores.iter().all(|&score| score >= 0.0) && (scores.iter().sum::<f64>() - 1.0).abs() < 1e-3 {
        return scores.into();
    }
    let largest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weights = scores.iter().map(|score| (score - largest).exp());
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}
