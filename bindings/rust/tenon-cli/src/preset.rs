//! The preparation of a picture that a family of models was trained with.

use anyhow::Result;
use image::DynamicImage;
use tenon::ops::{Fit, Preprocess, PreprocessOptions, Rect, Size, Transform};
use tenon::{Frame, PixelFormat, Tensor};

use crate::files;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Preset {
    /// Shorter side to 256, centre 224x224, ImageNet's mean and deviation; f32 1x3x224x224
    Imagenet,
    /// The whole picture between gray bands, from 0 to 1, at the input's size or else 640x640
    Letterbox,
}

impl Preset {
    /// `sides` are the input's width and height, where it fixes them.
    pub fn apply(self, picture: DynamicImage, sides: [Option<usize>; 2]) -> Result<Tensor> {
        let size = Size { width: picture.width() as usize, height: picture.height() as usize };
        let prepare = |frame: Frame<'_>| match self {
            Self::Imagenet => imagenet(&frame),
            Self::Letterbox => letterbox(&frame, sides),
        };
        if files::is_deep(&picture) {
            let codes = picture.into_rgb16();
            prepare(Frame::deep(&codes, PixelFormat::Rgb, size, 0)?)
        } else {
            let codes = picture.into_rgb8();
            prepare(Frame::new(&codes, PixelFormat::Rgb, size, 0)?)
        }
    }
}

fn sample(
    frame: &Frame<'_>,
    region: Rect,
    options: PreprocessOptions,
) -> Result<(Tensor, Transform)> {
    // One small sample is no reason to start threads that --threads may have ruled out.
    let mut preprocess = Preprocess::new(options).threads(1);
    let (batch, transforms) = preprocess.run(frame, &[region])?;
    Ok((batch, transforms[0]))
}

fn letterbox(frame: &Frame<'_>, sides: [Option<usize>; 2]) -> Result<Tensor> {
    let [width, height] = sides.map(|side| side.unwrap_or(640));
    let options = PreprocessOptions::new(Size { width, height }).fit(Fit::Letterbox);
    let (batch, back) =
        sample(frame, frame.bounds(), options.pad_value([114.0]).scale([1.0 / 255.0]))?;
    let [[x_scale, _, x], [_, y_scale, y]] = *back.matrix();
    note!(
        "note: letterboxed to {width}x{height}; its x, y is the picture's {x_scale} x {x:+}, {y_scale} y {y:+}"
    );
    Ok(batch)
}

fn imagenet(frame: &Frame<'_>) -> Result<Tensor> {
    const SHORTER_SIDE: usize = 256;
    const CROP: usize = 224;
    const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
    const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

    let size = frame.size();
    // torchvision rounds the scaled size and the crop's margin, which Fit::Crop does not.
    let kept = |side: usize| {
        let scaled = (side * SHORTER_SIDE / size.width.min(size.height)) as f64;
        let margin = ((scaled - CROP as f64) / 2.0).round_ties_even();
        [margin, margin + CROP as f64].map(|edge| (edge * side as f64 / scaled) as f32)
    };
    let ([left, right], [top, bottom]) = (kept(size.width), kept(size.height));
    let options = PreprocessOptions::new(Size { width: CROP, height: CROP });
    let options = options.antialias(true).normalize(MEAN, DEVIATION);
    Ok(sample(frame, Rect { left, top, right, bottom }, options)?.0)
}
