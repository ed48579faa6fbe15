//! Feeds a language model a prompt, and then single tokens.

use std::time::Instant;

use anyhow::{Result, bail};
use tenon::{DType, Dim, Model, Runner, StateOptions, View};

use crate::inputs::Inputs;
use crate::options::BadUsage;
use crate::timing;

/// A longer prompt goes in pieces, which keeps the values between steps in the cache.
const CHUNK_TOKENS: usize = 256;

#[derive(Clone, Copy)]
pub struct Lengths {
    pub prompt: usize,
    pub new: usize,
}

pub fn parse_lengths(text: &str) -> Result<Lengths, String> {
    let count = |part: &str| part.trim().parse().ok().filter(|n| (1..=1 << 24).contains(n));
    text.split_once(',')
        .and_then(|(prompt, new)| Some(Lengths { prompt: count(prompt)?, new: count(new)? }))
        .ok_or_else(|| "expected two positive numbers of tokens, such as 128,64".into())
}

/// A list of numbers in the dtype that an input has.
enum Integers {
    Long(Vec<i64>),
    Short(Vec<i32>),
}

impl Integers {
    fn row(&self, start: usize, end: usize) -> tenon::Result<View<'_>> {
        match self {
            Self::Long(all) => View::new(&all[start..end], [1, end - start]),
            Self::Short(all) => View::new(&all[start..end], [1, end - start]),
        }
    }
}

pub struct Decoder<'a> {
    pub runner: Runner,
    lengths: Lengths,
    /// Such as an encoder's output.
    others: &'a Inputs,
    /// Each input that has a number for each token, or for each position so far.
    by_token: Vec<(&'static str, Integers)>,
    has_branch: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(mut runner: Runner, lengths: Lengths, others: &'a Inputs) -> Result<Self> {
        let total = lengths.prompt + lengths.new;
        runner.keep_state(&StateOptions::new().capacity(total))?;
        let model = runner.model();
        let port = |name: &str| model.inputs().iter().find(|port| port.name == name);
        if port("input_ids").is_none() {
            bail!(BadUsage("--decode needs a model with the input \"input_ids\"".into()));
        }
        let mut random = fastrand::Rng::with_seed(0);
        let tokens = vocabulary(model);
        let lists: [(_, Vec<i32>); 3] = [
            ("input_ids", (0..total).map(|_| random.i32(0..tokens)).collect()),
            ("position_ids", (0..).take(total).collect()),
            ("attention_mask", vec![1; total]),
        ];
        let typed = |(name, values): (&'static str, Vec<i32>)| match port(name)?.dtype {
            Some(DType::I32) => Some((name, Integers::Short(values))),
            _ => Some((name, Integers::Long(values.into_iter().map(i64::from).collect()))),
        };
        let by_token = lists.into_iter().filter_map(typed).collect();
        let has_branch = port("use_cache_branch").is_some();
        Ok(Self { runner, lengths, others, by_token, has_branch })
    }

    /// From an empty cache. Returns the milliseconds.
    pub fn prompt(&mut self) -> Result<f64> {
        self.runner.reset_state()?;
        let start = Instant::now();
        for first in (0..self.lengths.prompt).step_by(CHUNK_TOKENS) {
            self.feed(first, self.lengths.prompt.min(first + CHUNK_TOKENS))?;
        }
        Ok(timing::milliseconds(start.elapsed()))
    }

    /// After the prompt. `index` counts the new tokens.
    pub fn token(&mut self, index: usize) -> Result<f64> {
        let position = self.lengths.prompt + index;
        timing::time(|| self.feed(position, position + 1))
    }

    fn feed(&mut self, start: usize, end: usize) -> tenon::Result<()> {
        let mut inputs: Vec<_> = self.others.views().collect();
        for (name, values) in &self.by_token {
            inputs
                .push((name, values.row(if *name == "attention_mask" { 0 } else { start }, end)?));
        }
        let has_past = [start != 0];
        if self.has_branch {
            inputs.push(("use_cache_branch", View::new(&has_past, [1])?));
        }
        self.runner.run_retained(inputs)
    }
}

/// Any language model has at least the bytes.
fn vocabulary(model: &Model) -> i32 {
    let logits = model.outputs().iter().find(|port| port.name == "logits");
    match logits.and_then(|port| port.shape.as_ref()?.last()) {
        Some(&Dim::Fixed(count)) => count.clamp(1, 1 << 30) as i32,
        _ => 256,
    }
}
