//! Interleaved images as (1, height, width, channels) views.

use crate::{Element, Error, Result, View, ViewMut};

/// Where an interleaved image's pixels lie. The fields have names so that none can be swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Elements in a pixel.
    pub channels: usize,
    /// Bytes from one row to the next, or 0 if rows have no padding. The last row needs none.
    pub row_bytes: usize,
}

impl ImageLayout {
    fn shape(&self) -> [usize; 4] {
        [1, self.height, self.width, self.channels]
    }

    fn strides<T>(&self) -> Result<[isize; 4]> {
        let element = size_of::<T>();
        let packed = self.width.saturating_mul(self.channels).saturating_mul(element);
        let row_bytes = if self.row_bytes == 0 { packed } else { self.row_bytes };
        if row_bytes < packed || row_bytes % element != 0 {
            return Err(Error::invalid(format!(
                "expected row_bytes to be a multiple of {element} and at least {packed}, got \
                 {row_bytes}"
            )));
        }
        let row = row_bytes / element;
        let strides = [row.saturating_mul(self.height), row, self.channels, 1];
        Ok(strides.map(|stride| stride.try_into().unwrap_or(isize::MAX)))
    }
}

impl<'a> View<'a> {
    /// An image as a (1, height, width, channels) view.
    pub fn image<T: Element>(data: &'a [T], layout: ImageLayout) -> Result<Self> {
        Self::strided(data, layout.shape(), layout.strides::<T>()?, 0)
    }
}

impl<'a> ViewMut<'a> {
    /// An image as a (1, height, width, channels) view. Row padding is left alone.
    pub fn image<T: Element>(data: &'a mut [T], layout: ImageLayout) -> Result<Self> {
        Self::strided(data, layout.shape(), layout.strides::<T>()?, 0)
    }
}
