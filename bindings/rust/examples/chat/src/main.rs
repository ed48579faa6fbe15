//! Streams a reply from SmolLM2-135M-Instruct: `chat FOLDER "Why is the sky blue?"`.
//!
//! The folder has model.onnx and tokenizer.json. docs/language-models.md says how to make one.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use tenon::{Model, StateOptions, View};
use tokenizers::Tokenizer;

const MOST_NEW_TOKENS: usize = 256;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [folder, question] = &arguments[..] else { bail!("usage: chat FOLDER QUESTION") };
    let (folder, question) = (Path::new(folder), question.to_string_lossy());
    let model = Model::builder().last_logits(true).load(folder.join("model.onnx"))?;
    let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))
        .map_err(Error::msg)
        .context("cannot read tokenizer.json")?;

    // The question stays text, even if it spells one of the marks around it.
    let mut tokens = Vec::new();
    let closing = "<|im_end|>\n<|im_start|>assistant\n";
    for (text, is_text) in [("<|im_start|>user\n", false), (&question, true), (closing, false)] {
        tokenizer.set_encode_special_tokens(is_text);
        let encoding = tokenizer.encode(text, false).map_err(Error::msg)?;
        tokens.extend(encoding.get_ids().iter().map(|&id| i64::from(id)));
    }
    let end = tokenizer.token_to_id("<|im_end|>").context("the tokenizer lacks <|im_end|>")?;

    let capacity = tokens.len() + MOST_NEW_TOKENS;
    let mut runner = model.runner()?;
    runner.keep_state(&StateOptions::new().capacity(capacity))?;
    let (mask, positions) = (vec![1i64; capacity], Vec::from_iter(0..capacity as i64));
    let mut text = tokenizer.decode_stream(true);
    for _ in 0..MOST_NEW_TOKENS {
        let (past, total) = (runner.state_len()?, tokens.len());
        let inputs = [
            ("input_ids", View::new(&tokens[past..], [1, total - past])?),
            ("attention_mask", View::new(&mask[..total], [1, total])?),
            ("position_ids", View::new(&positions[past..total], [1, total - past])?),
        ];
        let is_input = |name: &str| model.inputs().iter().any(|port| port.name == name);
        runner.run_retained(inputs.into_iter().filter(|(name, _)| is_input(name)))?;

        let logits: &[f32] = runner.output("logits")?.as_slice()?;
        let likeliest = (0..).zip(logits).max_by(|a, b| a.1.total_cmp(b.1)).context("no logits")?.0;
        if likeliest == end {
            break;
        }
        tokens.push(likeliest.into());
        write!(io::stdout(), "{}", text.step(likeliest).map_err(Error::msg)?.unwrap_or_default())?;
        io::stdout().flush()?;
    }
    Ok(writeln!(io::stdout())?)
}
