//! The preparation of a picture that a family of models was trained with.

use anyhow::Result;
use image::DynamicImage;
use image::imageops::{self, FilterType};
use tenon::Tensor;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Preset {
    /// Shorter side to 256, centre 224x224, ImageNet's mean and deviation; f32 1x3x224x224
    Imagenet,
}

impl Preset {
    pub fn apply(self, picture: DynamicImage) -> Result<Tensor> {
        match self {
            Self::Imagenet => imagenet(picture),
        }
    }
}

fn imagenet(picture: DynamicImage) -> Result<Tensor> {
    const SHORTER_SIDE: u64 = 256;
    const CROP: u32 = 224;
    const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
    const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

    let rgb = picture.into_rgb8();
    // Only the middle of a panorama is kept, and scaling all of a thin one could fill the memory.
    let shorter = rgb.width().min(rgb.height()).max(1);
    let trim = |side: u32| side.saturating_sub(shorter.saturating_mul(16)) / 2;
    let (left, top) = (trim(rgb.width()), trim(rgb.height()));
    let (width, height) = (rgb.width() - 2 * left, rgb.height() - 2 * top);
    let middle = imageops::crop_imm(&rgb, left, top, width, height);

    // These roundings are torchvision's. The triangle widens with the scale, which antialiases.
    let scale = |side| (u64::from(side) * SHORTER_SIDE / u64::from(shorter)) as u32;
    let scaled = imageops::resize(&*middle, scale(width), scale(height), FilterType::Triangle);
    let margin = |side: u32| (f64::from(side - CROP) / 2.0).round_ties_even() as u32;
    let (left, top) = (margin(scaled.width()), margin(scaled.height()));

    let mut planes = Vec::new();
    for channel in 0..3 {
        for y in top..top + CROP {
            let row = (left..left + CROP).map(|x| f32::from(scaled[(x, y)][channel]) / 255.0);
            planes.extend(row.map(|value| (value - MEAN[channel]) / DEVIATION[channel]));
        }
    }
    Ok(Tensor::from_slice(&planes, [1, 3, CROP as usize, CROP as usize])?)
}
