//! The preparation of a picture that a family of models was trained with.

use anyhow::Result;
use image::DynamicImage;
use tenon::ops::{Preprocess, PreprocessOptions, Rect, Size};
use tenon::{Frame, PixelFormat, Tensor};

use crate::files;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Preset {
    /// Shorter side to 256, centre 224x224, ImageNet's mean and deviation; f32 1x3x224x224
    Imagenet,
}

impl Preset {
    pub fn apply(self, picture: DynamicImage) -> Result<Tensor> {
        let size = Size { width: picture.width() as usize, height: picture.height() as usize };
        if !files::is_deep(&picture) {
            return self.prepare(&picture.into_rgb8(), size);
        }
        // Preprocess takes bytes, but is affine in them. A 16-bit code, counted in 8-bit ones, is a
        // weighted mean of its two bytes.
        let codes = picture.into_rgb16();
        let [high, low] = [0, 1].map(|byte| {
            self.prepare(&Vec::from_iter(codes.iter().map(|code| code.to_be_bytes()[byte])), size)
        });
        let (mut result, low) = (high?, low?);
        for (high, low) in result.as_mut_slice::<f32>()?.iter_mut().zip(low.as_slice::<f32>()?) {
            *high += (low - *high) / 257.0;
        }
        Ok(result)
    }

    fn prepare(self, rgb: &[u8], size: Size) -> Result<Tensor> {
        match self {
            Self::Imagenet => imagenet(rgb, size),
        }
    }
}

fn imagenet(rgb: &[u8], size: Size) -> Result<Tensor> {
    const SHORTER_SIDE: usize = 256;
    const CROP: usize = 224;
    const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
    const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

    let frame = Frame::new(rgb, PixelFormat::Rgb, size, 0)?;

    // torchvision rounds the scaled size and the crop's margin, which Fit::Crop does not.
    let kept = |side: usize| {
        let scaled = (side * SHORTER_SIDE / size.width.min(size.height)) as f64;
        let margin = ((scaled - CROP as f64) / 2.0).round_ties_even();
        [margin, margin + CROP as f64].map(|edge| (edge * side as f64 / scaled) as f32)
    };
    let ([left, right], [top, bottom]) = (kept(size.width), kept(size.height));
    let options = PreprocessOptions::new(Size { width: CROP, height: CROP });
    let options = options.antialias(true).normalize(MEAN, DEVIATION);
    // One small sample is no reason to start threads that --threads may have ruled out.
    let mut preprocess = Preprocess::new(options).threads(1);
    Ok(preprocess.run(&frame, &[Rect { left, top, right, bottom }])?.0)
}
