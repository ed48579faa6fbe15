//! The picture that each example starts from.

use std::path::Path;

use anyhow::{Context, Result};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbImage};
use tenon::ops::Size;
use tenon::{Frame, PixelFormat};

pub struct Picture(RgbImage);

impl Picture {
    /// A JPEG or PNG, turned as a viewer shows it.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<RgbImage> {
            let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
            let orientation = decoder.orientation()?;
            let mut picture = DynamicImage::from_decoder(decoder)?;
            picture.apply_orientation(orientation);
            Ok(picture.into_rgb8())
        };
        read().map(Self).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn frame(&self) -> tenon::Result<Frame<'_>> {
        let size = Size { width: self.0.width() as usize, height: self.0.height() as usize };
        Frame::new(&self.0, PixelFormat::Rgb, size, 0)
    }
}
