//! Embeds texts with fastembed. Usage: embed FOLDER THREADS SECONDS TEXT...

use std::time::Duration;
use std::{env, fs};

use fastembed::{
    InitOptionsUserDefined, Pooling, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel,
};

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = env::args().collect();
    let [_, folder, threads, seconds, texts @ ..] = &arguments[..] else { anyhow::bail!("usage") };
    let read = |name| fs::read(format!("{folder}/{name}"));
    let files = TokenizerFiles {
        tokenizer_file: read("tokenizer.json")?,
        config_file: read("config.json")?,
        special_tokens_map_file: read("special_tokens_map.json")?,
        tokenizer_config_file: read("tokenizer_config.json")?,
    };
    let model = UserDefinedEmbeddingModel::new(read("onnx/model.onnx")?, files);
    let options = InitOptionsUserDefined::new().with_intra_threads(threads.parse()?);
    let mut embedder =
        TextEmbedding::try_new_from_user_defined(model.with_pooling(Pooling::Mean), options)?;
    let result = embedder.embed(texts, None)?;
    let span = Duration::from_secs_f64(seconds.parse()?);
    let time = clients::median(span, || drop(embedder.embed(texts, None))).as_secs_f64();
    println!(r#"{{"engine": {:?}, "seconds": {time}, "result": {result:?}}}"#, ort::info());
    Ok(())
}
