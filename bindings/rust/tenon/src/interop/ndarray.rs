//! `ndarray`'s arrays, in any axis order. One with gaps is refused, because another array may own
//! what lies between its elements; `as_standard_layout` gives a copy without them.

use ndarray::{ArrayView, ArrayViewD, ArrayViewMut, Dimension};

use crate::{Element, Error, ErrorKind, Result, Tensor, View, ViewMut};

/// From the lowest address to the element at index zero.
fn offset(shape: &[usize], strides: &[isize]) -> usize {
    let reversed = shape.iter().zip(strides).filter(|&(_, &stride)| stride < 0);
    reversed.map(|(dim, stride)| dim.saturating_sub(1) * stride.unsigned_abs()).sum()
}

fn has_gaps() -> Error {
    Error::new(ErrorKind::Unsupported, "the array has gaps; pass its as_standard_layout()")
}

impl<'a, T: Element, D: Dimension> TryFrom<ArrayView<'a, T, D>> for View<'a> {
    type Error = Error;

    fn try_from(array: ArrayView<'a, T, D>) -> Result<Self> {
        let data = array.to_slice_memory_order().ok_or_else(has_gaps)?;
        View::strided(data, array.shape(), array.strides(), offset(array.shape(), array.strides()))
    }
}

impl<'a, T: Element, D: Dimension> TryFrom<ArrayViewMut<'a, T, D>> for ViewMut<'a> {
    type Error = Error;

    fn try_from(array: ArrayViewMut<'a, T, D>) -> Result<Self> {
        let (shape, strides) = (array.shape().to_vec(), array.strides().to_vec());
        let data = array.into_slice_memory_order().ok_or_else(has_gaps)?;
        ViewMut::strided(data, &shape, &strides, offset(&shape, &strides))
    }
}

impl<'a, T: Element> TryFrom<&'a Tensor> for ArrayViewD<'a, T> {
    type Error = Error;

    fn try_from(tensor: &'a Tensor) -> Result<Self> {
        Self::from_shape(&*tensor.shape(), tensor.as_slice()?)
            .map_err(|error| Error::invalid(format!("ndarray cannot hold {tensor:?}: {error}")))
    }
}
