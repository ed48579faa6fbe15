//! Borrowed camera frames, whose planes each have their own address and stride.

use crate::ops::{Rect, Size, Turn};
use crate::pixel_format::Encoding;
use crate::{Attributes, Element, Error, PixelFormat, Result, View, YuvMatrix, YuvRange};

/// One plane of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Plane<'a, T = u8> {
    /// From the first sample on. The last row needs no padding.
    pub data: &'a [T],
    /// Bytes from one row to the next, or 0 if rows have no padding.
    pub row_bytes: usize,
}

/// What makes a frame upright: clockwise quarter turns, and then a mirror.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mounting {
    turns: i64,
    mirror: bool,
}

impl From<Mounting> for Attributes {
    fn from(mounting: Mounting) -> Self {
        Self::new().with("turns", mounting.turns).with("mirror", mounting.mirror)
    }
}

fn samples_of(bytes: &[u8]) -> Result<&[u16]> {
    // SAFETY: any two bytes are a u16.
    match unsafe { bytes.align_to() } {
        ([], samples, _) => Ok(samples),
        _ => Err(Error::invalid("a plane of p010 must start at an even address")),
    }
}

/// A picture in a camera's or decoder's memory. Making one checks that every plane is long enough.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(crate) planes: [View<'a>; 3],
    pub(crate) encoding: Encoding,
    pub(crate) mounting: Mounting,
    size: Size,
}

impl<'a> Frame<'a> {
    /// A frame whose planes follow each other in one buffer. `row_bytes` is the first plane's, or 0
    /// if no plane has padding. NV12's and NV21's second plane has the same, or one more where an
    /// odd width needs it, and I420's others have half.
    pub fn new(data: &'a [u8], format: PixelFormat, size: Size, row_bytes: usize) -> Result<Self> {
        match format {
            PixelFormat::P010 => Self::deep(samples_of(data)?, format, size, row_bytes),
            _ => Self::in_one_buffer(data, format, size, row_bytes),
        }
    }

    /// As [`new`](Self::new), with samples of 16 bits in any format. See also [`bits`](Self::bits).
    pub fn deep(
        data: &'a [u16],
        format: PixelFormat,
        size: Size,
        row_bytes: usize,
    ) -> Result<Self> {
        Self::in_one_buffer(data, format, size, row_bytes)
    }

    /// A frame from its planes, in the format's order.
    pub fn from_planes(planes: &[Plane<'a>], format: PixelFormat, size: Size) -> Result<Self> {
        if format != PixelFormat::P010 {
            return Self::in_planes(planes, format, size);
        }
        let deep = |plane: &Plane<'a>| {
            Ok(Plane { data: samples_of(plane.data)?, row_bytes: plane.row_bytes })
        };
        Self::in_planes(&planes.iter().map(deep).collect::<Result<Vec<_>>>()?, format, size)
    }

    /// As [`from_planes`](Self::from_planes), with samples of 16 bits.
    pub fn from_deep_planes(
        planes: &[Plane<'a, u16>],
        format: PixelFormat,
        size: Size,
    ) -> Result<Self> {
        Self::in_planes(planes, format, size)
    }

    fn in_one_buffer<T: Element>(
        data: &'a [T],
        format: PixelFormat,
        size: Size,
        row_bytes: usize,
    ) -> Result<Self> {
        let sample = size_of::<T>();
        let mut planes = [Plane { data, row_bytes }; 3];
        let planes = &mut planes[..format.channels().len()];
        let mut start = 0usize;
        for (index, plane) in planes.iter_mut().enumerate() {
            let layout = format.plane_layout(index, size, 0);
            let packed = layout.width.saturating_mul(layout.channels * sample);
            plane.row_bytes = match (index, format) {
                (0, _) if row_bytes != 0 => row_bytes,
                (1.., PixelFormat::I420) => (row_bytes.div_ceil(2 * sample) * sample).max(packed),
                _ => row_bytes.max(packed),
            };
            plane.data = data.get(start / sample..).unwrap_or_default();
            start = start.saturating_add(plane.row_bytes.saturating_mul(layout.height));
        }
        Self::in_planes(planes, format, size)
    }

    fn in_planes<T: Element>(
        planes: &[Plane<'a, T>],
        format: PixelFormat,
        size: Size,
    ) -> Result<Self> {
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
            let packed = layout.width.saturating_mul(layout.channels * size_of::<T>());
            let before_last_row = plane.row_bytes.max(packed).saturating_mul(layout.height - 1);
            let (expected, actual) =
                (before_last_row.saturating_add(packed), size_of_val(plane.data));
            if actual < expected {
                return Err(invalid(format!("plane {index} needs {expected} bytes, got {actual}")));
            }
            *view = View::image(plane.data, layout)
                .map_err(|error| invalid(format!("plane {index}: {error}")))?;
        }
        let odd_width = format.has_pairs() && width % 2 == 1;
        let (matrix, range) = Default::default();
        let encoding = Encoding { format, matrix, range, odd_width, bits: 0 };
        Ok(Self { planes: views, encoding, mounting: Mounting::default(), size })
    }

    /// Replaces the default of BT.601 with limited range.
    #[must_use]
    pub fn yuv(self, matrix: YuvMatrix, range: YuvRange) -> Self {
        Self { encoding: Encoding { matrix, range, ..self.encoding }, ..self }
    }

    /// Says that only this many of the lowest bits of a 16-bit sample count.
    #[must_use]
    pub fn bits(self, bits: u8) -> Self {
        Self { encoding: Encoding { bits, ..self.encoding }, ..self }
    }

    /// The frame as [`Preprocess`](crate::ops::Preprocess) sees it after a turn. No pixel moves.
    #[must_use]
    pub fn turned(mut self, turn: Turn) -> Self {
        let turns = if self.mounting.mirror { -(turn as i64) } else { turn as i64 };
        self.mounting.turns = (self.mounting.turns + turns).rem_euclid(4);
        self
    }

    /// Likewise, with left and right exchanged.
    #[must_use]
    pub fn mirrored(mut self) -> Self {
        self.mounting.mirror ^= true;
        self
    }

    /// How its bytes hold its pixels.
    pub fn format(&self) -> PixelFormat {
        self.encoding.format
    }

    /// In pixels, as it lies in memory.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The region that is the whole frame, after any turn.
    pub fn bounds(&self) -> Rect {
        let (width, height) = (self.size.width as f32, self.size.height as f32);
        let (right, bottom) =
            if self.mounting.turns % 2 == 0 { (width, height) } else { (height, width) };
        Rect { left: 0.0, top: 0.0, right, bottom }
    }
}
