//! Copies that change the dtype or the layout.

use super::call;
use crate::{Attributes, DType, Op, Result, Tensor, View, ViewMut};

/// Converts each element. Floats round half to even; a float becomes an integer by truncating and
/// saturating, and NaN becomes 0.
pub fn cast<'a>(x: impl Into<View<'a>>, to: DType) -> Result<Tensor> {
    call("Cast", Attributes::new().with("to", to), &mut [x.into()])
}

/// Copies elements in logical order between any two layouts of equal dtype and count.
pub fn relayout<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
) -> Result<()> {
    Op::builder("Relayout").build()?.run_into(&[source.into()], &mut [destination.into()])
}
