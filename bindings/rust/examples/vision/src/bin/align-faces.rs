//! MediaPipe's face detector, and from its key points the crops that a recogniser takes.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use tenon::ops::{
    self, Detection, Fit, ImageFormat, Point, Preprocess, PreprocessOptions, Rect, Size,
    Suppression,
};
use tenon::{DType, Model};
use vision::Picture;

const SIDE: usize = 112;
/// Where ArcFace's crops have the eyes, the nose and the middle of the mouth.
const TEMPLATE: [(f32, f32); 4] = [(38.8, 52.2), (74.0, 52.0), (56.5, 72.2), (56.6, 92.8)];

/// Writes each face of a photograph, upright and centred, and prints its box and score.
#[derive(Parser)]
struct Cli {
    /// face_detection_short_range.tflite
    model: PathBuf,
    /// A JPEG or PNG file
    photograph: PathBuf,
    /// Where face-0.png, face-1.png and so on go
    folder: PathBuf,
}

/// Two for each cell of a 16x16 grid, and then six for each of an 8x8 one.
fn anchors() -> impl Iterator<Item = Point> {
    [(16, 2), (8, 6)].into_iter().flat_map(|(cells, each)| {
        let centre = move |cell: usize| (cell as f32 + 0.5) * 128.0 / cells as f32;
        (0..cells * cells * each)
            .map(move |i| Point { x: centre(i / each % cells), y: centre(i / each / cells) })
    })
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let picture = Picture::open(&cli.photograph)?;
    let frame = picture.frame()?;

    let options = PreprocessOptions::new(Size { width: 128, height: 128 }).fit(Fit::Letterbox);
    let mut whole =
        Preprocess::new(options.antialias(true).normalize([0.5], [0.5]).format(ImageFormat::Nhwc));
    let (input, back) = whole.run(&frame, &[frame.bounds()])?;
    let outputs = Model::load(&cli.model)?.runner()?.run([("input", &input)])?;
    let (rows, _) = outputs.get("regressors")?.as_slice::<f32>()?.as_chunks::<16>();
    let logits = outputs.get("classificators")?.as_slice::<f32>()?;
    ensure!(rows.len() == anchors().count(), "expected the short-range detector");

    let (mut detections, mut key_points) = (Vec::new(), Vec::new());
    for ((row, &logit), anchor) in
        rows.iter().zip(logits).zip(anchors()).filter(|((_, logit), _)| **logit > 0.0)
    {
        let at = |x, y| back[0].point_to_frame(Point { x: anchor.x + x, y: anchor.y + y });
        let [first, last] =
            [-0.5, 0.5].map(|half| at(row[0] + half * row[2], row[1] + half * row[3]));
        let rect = Rect { left: first.x, top: first.y, right: last.x, bottom: last.y };
        detections.push(Detection { rect, score: 1.0 / (1.0 + (-logit).exp()), class: 0 });
        key_points.push([4, 6, 8, 10].map(|i| at(row[i], row[i + 1])));
    }
    let faces = ops::non_max_suppression(&detections, Suppression::AcrossClasses(0.3))?;

    let template = TEMPLATE.map(|(x, y)| Point { x, y });
    let fits = faces.iter().map(|&face| ops::fit_similarity(&template, &key_points[face]));
    let options =
        PreprocessOptions::new(Size { width: SIDE, height: SIDE }).format(ImageFormat::Nhwc);
    let crops = Preprocess::new(options.dtype(DType::U8))
        .run_aligned(&frame, &fits.collect::<Result<Vec<_>, _>>()?)?;

    std::fs::create_dir_all(&cli.folder)?;
    for (i, (crop, face)) in crops.as_bytes().chunks(3 * SIDE * SIDE).zip(faces).enumerate() {
        let path = cli.folder.join(format!("face-{i}.png"));
        image::save_buffer(path, crop, SIDE as u32, SIDE as u32, image::ColorType::Rgb8)?;
        let Detection { rect: Rect { left, top, right, bottom }, score, .. } = detections[face];
        writeln!(io::stdout(), "{left:.0},{top:.0},{right:.0},{bottom:.0}\t{score:.3}")?;
    }
    Ok(())
}
