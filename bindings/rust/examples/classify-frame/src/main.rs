//! From a camera's NV12 frame, through undistorted crops, to an ImageNet classifier.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use tenon::ops::{self, Fit, Lens, Preprocess, PreprocessOptions, Rect, Size, UndistortOptions};
use tenon::{DType, Frame, Model, PixelFormat, Tensor};

const SIDE: usize = 224;
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// Classifies undistorted regions of an NV12 frame.
#[derive(Parser)]
struct Cli {
    /// An ONNX classifier from f32 (N, 3, 224, 224) to logits
    model: PathBuf,
    /// One label a line
    labels: PathBuf,
    /// One raw frame, as from `ffmpeg -i photo.jpg -pix_fmt nv12 -f rawvideo frame.nv12`
    frame: PathBuf,
    /// The frame's width in pixels
    #[arg(long)]
    width: usize,
    /// The frame's height in pixels
    #[arg(long)]
    height: usize,
    /// The lens's focal length in pixels; its centre is the frame's
    #[arg(long, requires = "distortion")]
    focal: Option<f64>,
    /// The lens's coefficients, as OpenCV calibrates them
    #[arg(long, value_name = "K1,K2,P1,P2[,...]", requires = "focal")]
    #[arg(value_delimiter = ',', allow_hyphen_values = true)]
    distortion: Vec<f64>,
    /// A part of the undistorted frame to classify [default: all of it]
    #[arg(long = "region", value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = parse_region)]
    regions: Vec<Rect>,
}

fn parse_region(text: &str) -> Result<Rect> {
    let edges = text.split(',').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
    let [left, top, right, bottom] = edges[..] else { bail!("expected four numbers") };
    Ok(Rect { left, top, right, bottom })
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let size = Size { width: cli.width, height: cli.height };
    let unreadable = |path: &PathBuf| format!("cannot read {}", path.display());
    let labels = fs::read_to_string(&cli.labels).with_context(|| unreadable(&cli.labels))?;
    let labels: Vec<_> = labels.trim_end().lines().collect();
    let bytes = fs::read(&cli.frame).with_context(|| unreadable(&cli.frame))?;
    let frame = Frame::new(&bytes, PixelFormat::Nv12, size, 0)?;
    let regions = if cli.regions.is_empty() { vec![frame.bounds()] } else { cli.regions };

    // Once for each camera.
    let model = Model::load(&cli.model)?;
    let ([input], [output, ..]) = (model.inputs(), model.outputs()) else {
        bail!("expected a model with one input, got {}", model.inputs().len());
    };
    let mut runner = model.runner()?;
    let options = PreprocessOptions::new(Size { width: SIDE, height: SIDE })
        .fit(Fit::Crop { fraction: 0.875 })
        .antialias(true)
        .normalize(MEAN, DEVIATION);
    let mut preprocess = Preprocess::new(options);
    if let Some(focal) = cli.focal {
        let [x, y] = [size.width, size.height].map(|side| (side - 1) as f64 / 2.0);
        let camera = [[focal, 0.0, x], [0.0, focal, y], [0.0, 0.0, 1.0]];
        let lens = Lens::Pinhole(&cli.distortion);
        let map = ops::undistort_map(camera, lens, UndistortOptions::new(size))?;
        preprocess = preprocess.lens_map(map);
    }
    let mut batch = Tensor::zeros(DType::F32, [regions.len(), 3, SIDE, SIDE])?;

    // Once for each frame.
    let transforms = preprocess.run_into(&frame, &regions, &mut batch)?;
    let outputs = runner.run([(&input.name, &batch)])?;
    let scores = ops::softmax(outputs.get(&output.name)?, 1)?;
    let expected = [regions.len(), labels.len()];
    ensure!(*scores.shape() == expected, "expected {expected:?} for the labels, got {scores:?}");

    let sample = Rect { left: 0.0, top: 0.0, right: SIDE as f32, bottom: SIDE as f32 };
    for (scores, transform) in scores.as_slice::<f32>()?.chunks(labels.len()).zip(transforms) {
        let best = scores.iter().zip(&labels).max_by(|a, b| a.0.total_cmp(b.0));
        let (score, label) = best.context("there are no classes")?;
        let Rect { left, top, right, bottom } = transform.rect_to_frame(sample);
        writeln!(io::stdout(), "{left:.0},{top:.0},{right:.0},{bottom:.0}\t{score:.3}\t{label}")?;
    }
    Ok(())
}
