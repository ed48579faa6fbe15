//! How the samples of a frame stand for colours.

use crate::ops::Size;
use crate::{Attributes, ImageLayout};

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
    /// As [`Yuyv`](Self::Yuyv), in the order U, Y, V, Y.
    Uyvy,
    /// As [`Nv12`](Self::Nv12), with samples of 16 bits whose highest 10 count.
    P010,
}

impl PixelFormat {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn has_pairs(self) -> bool {
        matches!(self, Self::Yuyv | Self::Uyvy)
    }

    /// The samples in a pixel of each plane.
    pub(crate) fn channels(self) -> &'static [usize] {
        match self {
            Self::Gray => &[1],
            Self::Yuyv | Self::Uyvy => &[2],
            Self::Rgb | Self::Bgr => &[3],
            Self::Rgba | Self::Bgra => &[4],
            Self::Nv12 | Self::Nv21 | Self::P010 => &[1, 2],
            Self::I420 => &[1, 1, 1],
        }
    }

    pub(crate) fn plane_layout(self, plane: usize, size: Size, row_bytes: usize) -> ImageLayout {
        let (width, height) = match plane {
            _ if self.has_pairs() => (size.width.saturating_add(size.width % 2), size.height),
            0 => (size.width, size.height),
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
    /// Ultra-high-definition video.
    Bt2020,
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

/// All that an operator's attributes say about a frame's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    pub format: PixelFormat,
    pub matrix: YuvMatrix,
    pub range: YuvRange,
    pub odd_width: bool,
    pub bits: u8,
}

impl From<Encoding> for Attributes {
    fn from(encoding: Encoding) -> Self {
        let matrix = match encoding.matrix {
            YuvMatrix::Bt601 => "bt601",
            YuvMatrix::Bt709 => "bt709",
            YuvMatrix::Bt2020 => "bt2020",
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
            .with("bits", i64::from(encoding.bits))
    }
}
