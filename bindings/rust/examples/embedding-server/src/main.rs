//! One tokio thread serves every connection, since the pool's threads do the computing.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use similarity::encoder::{self, Encoder};
use tenon::RunnerPool;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

const LONGEST_LINE: u64 = 1 << 16;
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Answers each line of text with its all-MiniLM-L6-v2 embedding, or with "error: " and a reason.
#[derive(Parser)]
struct Cli {
    /// A folder with onnx/model.onnx and tokenizer.json [default: fetched from Hugging Face]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878")]
    listen: SocketAddr,
    /// How many sentences are computed at once [default: one for each core]
    #[arg(long, value_name = "N")]
    runners: Option<NonZeroUsize>,
    /// How many more may wait before one is refused
    #[arg(long, value_name = "N", default_value_t = 64)]
    queue: usize,
}

struct Service {
    encoder: Encoder,
    pool: RunnerPool,
}

impl Service {
    async fn embed(&self, line: &[u8]) -> Result<String> {
        let batch = self.encoder.tokenize(&[str::from_utf8(line)?.trim()])?;
        let outputs = self.pool.run_until(batch.inputs()?, Instant::now() + TIME_LIMIT).await?;
        let embedding = batch.embeddings(&outputs)?.concat();
        Ok(Vec::from_iter(embedding.iter().map(f32::to_string)).join(" "))
    }

    async fn converse(&self, stream: TcpStream) -> Result<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let mut line = Vec::new();
            let length = (&mut stream).take(LONGEST_LINE).read_until(b'\n', &mut line).await?;
            if length == 0 {
                return Ok(());
            }
            ensure!((length as u64) < LONGEST_LINE, "a line has {LONGEST_LINE} bytes or more");
            let answer =
                self.embed(&line).await.unwrap_or_else(|error| format!("error: {error:#}"));
            stream.write_all((answer + "\n").as_bytes()).await?;
        }
    }
}

async fn serve(address: SocketAddr, service: Arc<Service>) -> Result<()> {
    let listener =
        TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    println!("listening on {}", listener.local_addr()?);
    loop {
        let ((stream, peer), service) = (listener.accept().await?, service.clone());
        tokio::spawn(async move {
            if let Err(error) = service.converse(stream).await {
                eprintln!("{peer}: {error:#}");
            }
        });
    }
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let encoder = Encoder::load(&cli.model.map_or_else(encoder::fetch, Ok)?)?;
    let runners = cli.runners.map_or_else(std::thread::available_parallelism, Ok)?;
    let pool = RunnerPool::new(&encoder.model, runners.get(), cli.queue)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    runtime.block_on(serve(cli.listen, Arc::new(Service { encoder, pool })))
}
