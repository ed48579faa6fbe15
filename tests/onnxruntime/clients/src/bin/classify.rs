//! Runs a classifier with `ort`. Usage: classify MODEL THREADS SECONDS

use std::env;
use std::time::Duration;

use ort::session::Session;
use ort::value::Tensor;

fn main() -> anyhow::Result<()> {
    clients::choose_engine();
    let arguments: Vec<_> = env::args().collect();
    let [_, model, threads, seconds] = &arguments[..] else { anyhow::bail!("usage") };
    let builder = Session::builder(&ort::init().build()?)?.with_intra_threads(threads.parse()?);
    let mut session =
        builder.map_err(|error| anyhow::anyhow!("{error}"))?.commit_from_file(model)?;
    let pixels: Vec<_> = (0..3 * 224 * 224).map(|index| (index as f32 / 99.).sin()).collect();
    let input = Tensor::from_array(([1, 3, 224, 224], pixels))?;
    let result = session.run(ort::inputs![&input])?[0].try_extract_tensor::<f32>()?.1.to_vec();
    let span = Duration::from_secs_f64(seconds.parse()?);
    let time = clients::median(span, || drop(session.run(ort::inputs![&input]))).as_secs_f64();
    println!(r#"{{"engine": {:?}, "seconds": {time}, "result": {result:?}}}"#, ort::info());
    Ok(())
}
