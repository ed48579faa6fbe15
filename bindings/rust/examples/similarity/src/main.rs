//! Ranks sentences by their similarity to a query, with all-MiniLM-L6-v2 on Tenon.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use similarity::encoder::{self, Encoder};

/// Bounds the memory, however many sentences there are.
const MAX_BATCH: usize = 32;
const DEFAULT_QUERY: &str = "How do I make my program run faster?";
const DEFAULT_SENTENCES: [&str; 5] = [
    "The bakery on the corner sells warm bread at dawn.",
    "Profile the code first, then optimise its slowest loop.",
    "She ran the marathon faster than last year.",
    "A cache can speed software up considerably.",
    "Penguins huddle together to survive the winter.",
];

/// Ranks sentences by their similarity to a query, with all-MiniLM-L6-v2.
#[derive(Parser)]
struct Cli {
    /// A folder with onnx/model.onnx and tokenizer.json [default: fetched from Hugging Face]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// What to compare the sentences with [default: a sample, with sentences of its own]
    #[arg(requires = "sentences")]
    query: Option<String>,
    /// The sentences to rank
    #[arg(value_name = "SENTENCE")]
    sentences: Vec<String>,
}

fn main() -> ExitCode {
    let result =
        rank(Cli::parse()).and_then(|text| match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn rank(cli: Cli) -> Result<String> {
    let texts: Vec<&str> = match &cli.query {
        Some(query) => [query].into_iter().chain(&cli.sentences).map(String::as_str).collect(),
        None => [DEFAULT_QUERY].into_iter().chain(DEFAULT_SENTENCES).collect(),
    };
    let encoder = Encoder::load(&cli.model.map_or_else(encoder::fetch, Ok)?)?;
    let mut runner = encoder.model.runner()?;
    let mut embeddings = Vec::new();
    for sentences in texts.chunks(MAX_BATCH) {
        let batch = encoder.tokenize(sentences)?;
        let outputs =
            runner.run(batch.inputs()?.iter().map(|(name, tensor)| (name, tensor.view())))?;
        embeddings.extend(batch.embeddings(&outputs)?);
    }

    let cosine = |other: &Vec<f32>| other.iter().zip(&embeddings[0]).map(|(a, b)| a * b).sum();
    let mut ranked: Vec<(f32, _)> = embeddings.iter().map(cosine).zip(&texts).skip(1).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lines = ranked.iter().map(|(score, sentence)| format!("{score:7.3}  {sentence}\n"));
    Ok(format!("Query: {}\n{}", texts[0], lines.collect::<String>()))
}
