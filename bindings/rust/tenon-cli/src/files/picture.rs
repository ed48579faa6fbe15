//! JPEG and PNG files as (1, height, width, channels) tensors.

use std::io::Cursor;

use anyhow::{Result, bail, ensure};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use tenon::{DType, Tensor};

fn require_known(format: ImageFormat) -> Result<()> {
    ensure!(
        matches!(format, ImageFormat::Jpeg | ImageFormat::Png),
        "expected a JPEG or PNG image, got {format:?}"
    );
    Ok(())
}

/// Turns the picture as its EXIF data says, which is how a viewer shows it.
pub fn decode(bytes: &[u8], format: ImageFormat) -> Result<DynamicImage> {
    require_known(format)?;
    ensure!(format != ImageFormat::Jpeg || has_jpeg_end(bytes), "the JPEG is cut off");
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// The decoder fills in what a partial download lacks, and says nothing.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    // The leading segments are skipped, because a thumbnail in one has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xFF, 0xE0..=0xEF | 0xFE, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == [0xFF, 0xD9])
}

/// Whether it has 16 bits for each channel.
pub fn is_deep(picture: &DynamicImage) -> bool {
    picture.color().bytes_per_pixel() != picture.color().channel_count()
}

/// With the file's own channels and depth.
pub fn to_tensor(picture: &DynamicImage) -> Result<Tensor> {
    let channels = picture.color().channel_count();
    let dtype = if is_deep(picture) { DType::U16 } else { DType::U8 };
    let shape = [1, picture.height() as usize, picture.width() as usize, channels.into()];
    Ok(Tensor::from_bytes(dtype, shape, picture.as_bytes())?)
}

pub fn encode(tensor: &Tensor, format: ImageFormat) -> Result<Vec<u8>> {
    require_known(format)?;
    let colors = match tensor.dtype() {
        DType::U8 => &[ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8][..],
        DType::U16 => &[ColorType::L16, ColorType::La16, ColorType::Rgb16, ColorType::Rgba16],
        _ => &[],
    };
    let ([_, ..], &[1, height, width, channels @ 1..=4]) = (colors, &*tensor.shape()) else {
        bail!("an image needs u8 or u16 [1, height, width, 1 to 4], got {tensor:?}");
    };
    let color = colors[channels - 1];
    let (width, height) = (width.try_into()?, height.try_into()?);
    let mut file = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut file, tensor.as_bytes(), width, height, color, format)?;
    Ok(file.into_inner())
}
