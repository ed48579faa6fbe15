//! The `image` crate's buffers as (1, height, width, channels) tensors.

use std::ops::{Deref, DerefMut};

use image::{ImageBuffer, Pixel};

use crate::{Element, Error, ImageLayout, Result, Tensor, View, ViewMut};

fn layout<P: Pixel>((width, height): (u32, u32)) -> ImageLayout {
    let (width, height) = (width as usize, height as usize);
    ImageLayout { width, height, channels: P::CHANNEL_COUNT.into(), row_bytes: 0 }
}

impl<'a, P, C> TryFrom<&'a ImageBuffer<P, C>> for View<'a>
where
    P: Pixel<Subpixel: Element>,
    C: Deref<Target = [P::Subpixel]>,
{
    type Error = Error;

    fn try_from(image: &'a ImageBuffer<P, C>) -> Result<Self> {
        View::image::<P::Subpixel>(image, layout::<P>(image.dimensions()))
    }
}

impl<'a, P, C> TryFrom<&'a mut ImageBuffer<P, C>> for ViewMut<'a>
where
    P: Pixel<Subpixel: Element>,
    C: DerefMut<Target = [P::Subpixel]>,
{
    type Error = Error;

    fn try_from(image: &'a mut ImageBuffer<P, C>) -> Result<Self> {
        let layout = layout::<P>(image.dimensions());
        ViewMut::image::<P::Subpixel>(image, layout)
    }
}

impl<'a, P: Pixel<Subpixel: Element>> TryFrom<&'a Tensor> for ImageBuffer<P, &'a [P::Subpixel]> {
    type Error = Error;

    fn try_from(tensor: &'a Tensor) -> Result<Self> {
        let (data, shape, channels) = (tensor.as_slice()?, tensor.shape(), P::CHANNEL_COUNT);
        let image = match *shape {
            [1, height, width, last] if last == channels.into() => {
                let size = width.try_into().ok().zip(height.try_into().ok());
                size.and_then(|(width, height)| Self::from_raw(width, height, data))
            }
            _ => None,
        };
        image.ok_or_else(|| {
            Error::invalid(format!("expected [1, height, width, {channels}], got {shape:?}"))
        })
    }
}
