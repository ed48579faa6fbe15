//! Borrowed camera frames, whose planes each have their own address and stride.

use crate::ops::{Rect, Size};
use crate::{Attributes, Error, ImageLayout, Result, View};

/// How a frame's bytes hold its pixels. Halved sizes round up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Three bytes a pixel.
    Rgb,
    /// Three bytes a pixel, in OpenCV's order.
    Bgr,
    /// One byte a pixel.
    Gray,
    /// Four bytes a pixel.
    Rgba,
    /// Four bytes a pixel.
    Bgra,
    /// A plane of Y, then one of U, V pairs at half the width and height.
    Nv12,
    /// As [`Nv12`](Self::Nv12), with V before U.
    Nv21,
    /// A plane of Y, then one of U and one of V at half the width and height.
    I420,
    /// Y, U, Y, V for each pair of pixels. A row of odd width still holds its whole last pair.
    Yuyv,
}

impl PixelFormat {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The bytes in a sample of each plane.
    fn channels(self) -> &'static [usize] {
        match self {
            Self::Gray => &[1],
            Self::Yuyv => &[2],
            Self::Rgb | Self::Bgr => &[3],
            Self::Rgba | Self::Bgra => &[4],
            Self::Nv12 | Self::Nv21 => &[1, 2],
            Self::I420 => &[1, 1, 1],
        }
    }

    fn plane_layout(self, plane: usize, size: Size, row_bytes: usize) -> ImageLayout {
        let (width, height) = match (self, plane) {
            (Self::Yuyv, _) => (size.width.saturating_add(size.width % 2), size.height),
            (_, 0) => (size.width, size.height),
            _ => (size.width.div_ceil(2), size.height.div_ceil(2)),
        };
        ImageLayout { width, height, channels: self.channels()[plane], row_bytes }
    }
}

/// The shares of red, green and blue in luma. It also weighs RGB's conversion to gray.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum YuvMatrix {
    /// Standard-definition video and JPEG.
    #[default]
    Bt601,
    /// High-definition video.
    Bt709,
}

/// The codes that stand for black and white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum YuvRange {
    /// 16 and 235, as in most video.
    #[default]
    Limited,
    /// 0 and 255, as in JPEG.
    Full,
}

/// One plane of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Plane<'a> {
    /// From the first sample on. The last row needs no padding.
    pub data: &'a [u8],
    /// Bytes from one row to the next, or 0 if rows have no padding.
    pub row_bytes: usize,
}

/// All that an operator's attributes say about a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    format: PixelFormat,
    matrix: YuvMatrix,
    range: YuvRange,
    odd_width: bool,
}

impl From<Encoding> for Attributes {
    fn from(encoding: Encoding) -> Self {
        let matrix = match encoding.matrix {
            YuvMatrix::Bt601 => "bt601",
            YuvMatrix::Bt709 => "bt709",
        };
        let range = match encoding.range {
            YuvRange::Limited => "limited",
            YuvRange::Full => "full",
        };
        Self::new()
            .with("from", encoding.format.name())
            .with("yuv_matrix", matrix)
            .with("yuv_range", range)
            .with("odd_width", encoding.odd_width)
    }
}

/// A picture in a camera's or decoder's memory. Making one checks that every plane is long enough.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(crate) planes: [View<'a>; 3],
    pub(crate) encoding: Encoding,
    size: Size,
}

impl<'a> Frame<'a> {
    /// A frame whose planes follow each other in one buffer. `row_bytes` is the first plane's, or 0
    /// if no plane has padding. NV12's and NV21's second plane has the same, or one more where an
    /// odd width needs it, and I420's others have half.
    pub fn new(data: &'a [u8], format: PixelFormat, size: Size, row_bytes: usize) -> Result<Self> {
        let mut planes = [Plane { data, row_bytes }; 3];
        let planes = &mut planes[..format.channels().len()];
        let mut start = 0usize;
        for (index, plane) in planes.iter_mut().enumerate() {
            let layout = format.plane_layout(index, size, 0);
            let packed = layout.width.saturating_mul(layout.channels);
            plane.row_bytes = match (index, format) {
                (0, _) if row_bytes != 0 => row_bytes,
                (1.., PixelFormat::I420) => row_bytes.div_ceil(2).max(packed),
                _ => row_bytes.max(packed),
            };
            plane.data = data.get(start..).unwrap_or_default();
            start = start.saturating_add(plane.row_bytes.saturating_mul(layout.height));
        }
        Self::from_planes(planes, format, size)
    }

    /// A frame from its planes, in the format's order.
    pub fn from_planes(planes: &[Plane<'a>], format: PixelFormat, size: Size) -> Result<Self> {
        let Size { width, height } = size;
        let invalid = |problem: String| {
            Error::invalid(format!("{} frame of {width}x{height}: {problem}", format.name()))
        };
        let (expected, actual) = (format.channels().len(), planes.len());
        if expected != actual {
            return Err(invalid(format!("expected {expected} plane(s), got {actual}")));
        }
        if width == 0 || height == 0 {
            return Err(invalid("the source is empty".into()));
        }
        let mut views = [View::absent(); 3];
        for (index, (view, plane)) in views.iter_mut().zip(planes).enumerate() {
            let layout = format.plane_layout(index, size, plane.row_bytes);
            let packed = layout.width.saturating_mul(layout.channels);
            let before_last_row = plane.row_bytes.max(packed).saturating_mul(layout.height - 1);
            let (expected, actual) = (before_last_row.saturating_add(packed), plane.data.len());
            if actual < expected {
                return Err(invalid(format!("plane {index} needs {expected} bytes, got {actual}")));
            }
            *view = View::image(plane.data, layout)
                .map_err(|error| invalid(format!("plane {index}: {error}")))?;
        }
        let odd_width = format == PixelFormat::Yuyv && width % 2 == 1;
        let (matrix, range) = Default::default();
        Ok(Self { planes: views, encoding: Encoding { format, matrix, range, odd_width }, size })
    }

    /// Replaces the default of BT.601 with limited range.
    #[must_use]
    pub fn yuv(self, matrix: YuvMatrix, range: YuvRange) -> Self {
        Self { encoding: Encoding { matrix, range, ..self.encoding }, ..self }
    }

    /// How its bytes hold its pixels.
    pub fn format(&self) -> PixelFormat {
        self.encoding.format
    }

    /// In pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The region that is the whole frame.
    pub fn bounds(&self) -> Rect {
        Rect { left: 0.0, top: 0.0, right: self.size.width as f32, bottom: self.size.height as f32 }
    }
}
