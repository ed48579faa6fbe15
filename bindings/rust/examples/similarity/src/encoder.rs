//! Sentences to unit vectors: tokenize, run the encoder, and average its tokens.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use tenon::{Model, Outputs, Tensor};
use tokenizers::{Encoding, PaddingParams, Tokenizer, TruncationParams};

use crate::hub;

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const MODEL_FILE: &str = "onnx/model.onnx";
const TOKENIZER_FILE: &str = "tokenizer.json";

/// The length at which the model's authors cut their inputs.
const MAX_TOKENS: usize = 256;

/// Gives the folder in Hugging Face's cache.
pub fn fetch() -> Result<PathBuf> {
    hub::fetch(REPOSITORY, &[TOKENIZER_FILE, MODEL_FILE]).with_context(|| {
        format!(
            "cannot fetch {REPOSITORY}. Without a network, pass --model DIR, where DIR holds \
             its {MODEL_FILE} and {TOKENIZER_FILE}"
        )
    })
}

pub struct Encoder {
    tokenizer: Tokenizer,
    pub model: Model,
}

impl Encoder {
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
        Ok(Self { tokenizer, model })
    }

    pub fn tokenize(&self, sentences: &[&str]) -> Result<Batch> {
        let encodings = self.tokenizer.encode_batch(sentences.into(), true);
        Ok(Batch(encodings.map_err(anyhow::Error::from_boxed)?))
    }
}

/// Sentences as tokens, padded to one length.
pub struct Batch(Vec<Encoding>);

impl Batch {
    fn column(&self, field: fn(&Encoding) -> &[u32]) -> Vec<i64> {
        self.0.iter().flat_map(field).map(|&value| value.into()).collect()
    }

    pub fn inputs(&self) -> Result<[(&'static str, Tensor); 3]> {
        let shape = [self.0.len(), self.0.first().map_or(0, Encoding::len)];
        let tensor = |field| Tensor::from_slice(&self.column(field), shape);
        Ok([
            ("input_ids", tensor(Encoding::get_ids)?),
            ("attention_mask", tensor(Encoding::get_attention_mask)?),
            ("token_type_ids", tensor(Encoding::get_type_ids)?),
        ])
    }

    pub fn embeddings(&self, outputs: &Outputs) -> Result<Vec<Vec<f32>>> {
        let mask = self.column(Encoding::get_attention_mask);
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
