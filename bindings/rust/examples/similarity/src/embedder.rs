//! Sentences to unit vectors: tokenize, run the encoder, and average its tokens.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use tenon::{Model, Runner, View};
use tokenizers::{Encoding, PaddingParams, Tokenizer, TruncationParams};

pub const MODEL_FILE: &str = "onnx/model.onnx";
pub const TOKENIZER_FILE: &str = "tokenizer.json";

/// The length at which the model's authors cut their inputs.
const MAX_TOKENS: usize = 256;
/// Bounds the memory, however many sentences there are.
const MAX_BATCH: usize = 32;

pub struct Embedder {
    tokenizer: Tokenizer,
    runner: Runner,
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(TOKENIZER_FILE);
        let failed = |error| anyhow!("cannot load {}: {error}", path.display());
        let mut tokenizer = Tokenizer::from_file(&path).map_err(failed)?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
        tokenizer.with_padding(Some(PaddingParams::default()));
        tokenizer.with_truncation(Some(truncation)).map_err(failed)?;

        // Files that are downloaded one by one tend to land in one folder.
        let flat = Some(folder.join("model.onnx")).filter(|path| path.exists());
        let model = Model::load(flat.unwrap_or_else(|| folder.join(MODEL_FILE)))?;
        Ok(Self { tokenizer, runner: model.runner()? })
    }

    pub fn embed(&mut self, sentences: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut embeddings = Vec::new();
        for batch in sentences.chunks(MAX_BATCH) {
            let encodings = self.tokenizer.encode_batch(batch.into(), true);
            embeddings.extend(self.embed_batch(&encodings.map_err(anyhow::Error::from_boxed)?)?);
        }
        Ok(embeddings)
    }

    fn embed_batch(&mut self, encodings: &[Encoding]) -> Result<Vec<Vec<f32>>> {
        let column = |field: fn(&Encoding) -> &[u32]| -> Vec<i64> {
            encodings.iter().flat_map(field).map(|&value| value.into()).collect()
        };
        let (ids, types) = (column(Encoding::get_ids), column(Encoding::get_type_ids));
        let mask = column(Encoding::get_attention_mask);
        let shape = [encodings.len(), encodings[0].len()];

        let outputs = self.runner.run([
            ("input_ids", View::new(&ids, shape)?),
            ("attention_mask", View::new(&mask, shape)?),
            ("token_type_ids", View::new(&types, shape)?),
        ])?;
        let states = outputs.get("last_hidden_state")?;
        let [_, tokens @ (1..), width @ (1..)] = *states.shape() else {
            bail!("expected [sentences, tokens, width] from the model, got {states:?}");
        };
        let sentences = states.as_slice()?.chunks(tokens * width).zip(mask.chunks(tokens));
        Ok(sentences.map(|(states, mask)| unit_mean(states, mask, width)).collect())
    }
}

/// The direction of the mean of the tokens that are not padding.
fn unit_mean(states: &[f32], mask: &[i64], width: usize) -> Vec<f32> {
    let mut sum = vec![0f32; width];
    for (state, _) in states.chunks(width).zip(mask).filter(|&(_, &real)| real != 0) {
        sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
    }
    let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
    sum.iter().map(|value| value / length).collect()
}
