//! The best classes of a classifier's output.

mod head;

use anyhow::{Result, ensure};
use tenon::{DType, Outputs, ops};

use self::head::Activation;
pub use self::head::Head;
use crate::print;

/// Prints the `count` best classes of each sample.
pub fn print_top(
    head: &Head,
    outputs: &Outputs,
    count: usize,
    labels: Option<&[String]>,
) -> Result<()> {
    let output = head.scores(outputs)?;
    let classes = class_count(&output.shape());
    ensure!(classes != 0, "expected scores to rank, got {output:?}");
    if let Some(actual) = labels.map(<[_]>::len) {
        ensure!(actual == classes, "expected {classes} labels, one for each class, got {actual}");
    }
    let scores = ops::cast(&output, DType::F64)?;
    let scores = scores.as_slice::<f64>()?;
    let meaning = Meaning::of(head.activation, output.dtype(), scores, classes);
    let heading = if meaning == Meaning::Scores { ">score" } else { ">probability" };
    for (sample, scores) in scores.chunks(classes).enumerate() {
        if sample != 0 {
            say!("");
        }
        let shown = if meaning == Meaning::Logits { softmax(scores) } else { scores.into() };
        let mut ranked = Vec::from_iter(0..classes);
        ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let rows = ranked.into_iter().take(count).map(|class| {
            let value = match meaning {
                Meaning::Scores => (shown[class] as f32).to_string(),
                _ => format!("{:.2}%", shown[class] * 100.0),
            };
            [value, class.to_string(), labels.map_or(String::new(), |labels| labels[class].clone())]
        });
        print::table([heading, ">class", labels.map_or("", |_| "label")], rows)?;
    }
    Ok(())
}

/// The first of several axes is the batch, and some classifiers end in 1x1 spatial axes.
fn class_count(shape: &[usize]) -> usize {
    let sample = &shape[usize::from(shape.len() > 1)..];
    sample.iter().rev().copied().find(|&length| length != 1).unwrap_or(1)
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Probabilities,
    /// A softmax makes probabilities of them.
    Logits,
    /// Nothing does: a lone score, or integers of unknown scale.
    Scores,
}

impl Meaning {
    fn of(activation: Activation, dtype: DType, scores: &[f64], classes: usize) -> Self {
        let in_range = scores.iter().all(|score| (0.0..=1.0).contains(score));
        let sums_to_one = |sample: &[f64]| (sample.iter().sum::<f64>() - 1.0).abs() < 1e-3;
        match activation {
            _ if !dtype.is_float() => Self::Scores,
            Activation::Probability => Self::Probabilities,
            Activation::Unknown if in_range => Self::Probabilities,
            _ if classes == 1 => Self::Scores,
            _ if in_range && scores.chunks(classes).all(sums_to_one) => Self::Probabilities,
            _ => Self::Logits,
        }
    }
}

fn softmax(scores: &[f64]) -> Vec<f64> {
    let largest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weights = scores.iter().map(|score| (score - largest).exp());
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}
