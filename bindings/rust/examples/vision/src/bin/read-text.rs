//! PP-OCR, from a page to its lines of text.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use tenon::ops::{
    self, Connectivity, Contours, ImageFormat, MorphologyOptions, Preprocess, PreprocessOptions,
    RotatedRect, Size, ThresholdOptions,
};
use tenon::{Attributes, Frame, Model, Op, PixelFormat, Runner};
use vision::Picture;

/// Prints the lines of text on each page, from the top.
#[derive(Parser)]
struct Cli {
    /// PP-OCR's detector, in ONNX
    detector: PathBuf,
    /// Its recogniser, with the alphabet in its metadata as RapidOCR's has
    recogniser: PathBuf,
    /// JPEG or PNG files
    #[arg(required = true)]
    pages: Vec<PathBuf>,
}

/// Both models take BGR from -1 to 1.
fn preprocess(width: usize, height: usize) -> Preprocess {
    let options = PreprocessOptions::new(Size { width, height }).channels(PixelFormat::Bgr);
    Preprocess::new(options.normalize([0.5], [0.5]))
}

fn find_lines(detector: &mut Runner, page: &Frame<'_>) -> Result<Vec<RotatedRect>> {
    let [width, height] = [page.size().width, page.size().height].map(|side| side as f32);
    let zoom = (736.0 / width.min(height)).max(1.0).min(2000.0 / width.max(height));
    let [width, height] =
        [width, height].map(|side| 32 * ((side * zoom / 32.0).round() as usize).max(1));
    let mut preprocess = preprocess(width, height);
    let (input, back) = preprocess.run(page, &[page.bounds()])?;
    let outputs = detector.run([("x", &input)])?;
    let (_, scores) = outputs.iter().next().context("the detector has no output")?;

    let mask = ops::threshold(scores, ThresholdOptions::above(0.3).format(ImageFormat::Nchw))?;
    let two = MorphologyOptions::new().kernel(Size { width: 2, height: 2 });
    let mask = ops::dilate(&mask, two.format(ImageFormat::Nchw))?;
    let parts = ops::connected_components(&mask, Some(scores.view()), Connectivity::Eight)?;
    let mut lines = Vec::new();
    for (part, contour) in parts.iter().zip(ops::find_contours(&mask, Contours::Components)?) {
        let points = Vec::from_iter(contour.points.iter().map(|&p| back[0].point_to_frame(p)));
        let core = ops::min_area_rect(&points)?;
        if part.mean < Some(0.5) || core.width.min(core.height) * zoom < 3.0 {
            continue;
        }
        // The detector was trained on lines that were shrunk by a share of area over perimeter.
        let growth = 1.6 * core.width * core.height / (core.width + core.height);
        let (width, height) = (core.width + growth, core.height + growth);
        lines.push(if height < 1.5 * width {
            RotatedRect { width, height, ..core }
        } else {
            RotatedRect { width: height, height: width, degrees: core.degrees + 90.0, ..core }
        });
    }
    lines.sort_by(|a, b| a.centre.y.total_cmp(&b.centre.y));
    for row in lines.chunk_by_mut(|a, b| b.centre.y - a.centre.y < a.height.min(b.height) / 4.0) {
        row.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
    }
    Ok(lines)
}

/// Each line runs at its own width, so no time goes on padding.
fn read(
    recogniser: &mut Runner,
    alphabet: &[&str],
    page: &Frame<'_>,
    line: RotatedRect,
) -> Result<String> {
    let width = (48.0 * line.width / line.height).ceil() as usize;
    let (input, _) = preprocess(width, 48).run_rotated(page, &[line])?;
    let outputs = recogniser.run([("x", &input)])?;
    let (_, scores) = outputs.iter().next().context("the recogniser has no output")?;
    let mut best = Op::builder("ArgMax").attributes(Attributes::new().with("axis", 2)).build()?;
    let mut classes = best.run(&[scores.view()])?[0].as_slice::<i64>()?.to_vec();
    classes.dedup();
    let letter =
        |&class: &i64| alphabet.get(class as usize).copied().context("the alphabet is too short");
    classes.iter().map(letter).collect()
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let mut detector = Model::load(&cli.detector)?.runner()?;
    let model = Model::load(&cli.recogniser)?;
    let (mut recogniser, metadata) = (model.runner()?, model.metadata()?);
    let letters = metadata.get("character").context("the recogniser carries no alphabet")?;
    // Class 0 is CTC's blank.
    let alphabet = Vec::from_iter([""].into_iter().chain(letters.lines()).chain([" "]));

    for path in &cli.pages {
        let picture = Picture::open(path)?;
        let (page, start) = (picture.frame()?, Instant::now());
        for line in find_lines(&mut detector, &page)? {
            let text = read(&mut recogniser, &alphabet, &page, line)?;
            if !text.trim().is_empty() {
                writeln!(io::stdout(), "{}", text.trim())?;
            }
        }
        writeln!(
            io::stderr(),
            "{}: {:.1} ms",
            path.display(),
            start.elapsed().as_secs_f64() * 1e3
        )?;
    }
    Ok(())
}
