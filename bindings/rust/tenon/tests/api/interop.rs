#[cfg(feature = "half")]
#[test]
fn half_floats_are_elements() -> tenon::Result<()> {
    use half::{bf16, f16};
    let x = [f16::from_f32(1.5)];
    let y = tenon::ops::cast(tenon::View::new(&x, [1])?, tenon::DType::BF16)?;
    assert_eq!(y.as_slice::<bf16>()?, [bf16::from_f32(1.5)]);
    Ok(())
}

#[cfg(feature = "ndarray")]
#[test]
fn arrays_convert_in_any_axis_order_but_not_with_gaps() -> tenon::Result<()> {
    use ndarray::{Array2, ArrayViewD, array, s};
    use tenon::{Tensor, View, ViewMut};

    let array = array![[1, 2, 3], [4, 5, 6]];
    let turned = array.slice(s![..;-1, ..]).reversed_axes();
    let tensor = Tensor::from_view(turned.try_into()?)?;
    assert_eq!(ArrayViewD::<i32>::try_from(&tensor)?, turned.into_dyn());

    let mut target = Array2::<i32>::zeros((2, 3));
    let destination = ViewMut::try_from(target.slice_mut(s![..;-1, ..]).reversed_axes())?;
    tenon::ops::relayout(&tensor, destination)?;
    assert_eq!(target, array);
    crate::assert_error(View::try_from(array.column(0)), tenon::ErrorKind::Unsupported, &["gaps"]);
    Ok(())
}

#[cfg(feature = "image")]
#[test]
fn images_convert_both_ways() -> tenon::Result<()> {
    use image::{ImageBuffer, Luma, Rgb, RgbImage};
    use tenon::{Tensor, ViewMut};

    let source = RgbImage::from_fn(3, 2, |x, y| Rgb([x as u8, y as u8, 7]));
    let tensor = Tensor::from_view((&source).try_into()?)?;
    assert_eq!(tensor.shape(), [1, 2, 3, 3]);
    assert_eq!(ImageBuffer::<Rgb<u8>, _>::try_from(&tensor)?[(2, 1)], Rgb([2, 1, 7]));
    assert!(ImageBuffer::<Luma<u8>, _>::try_from(&tensor).is_err());

    let mut copy = RgbImage::new(3, 2);
    tenon::ops::relayout(&tensor, ViewMut::try_from(&mut copy)?)?;
    assert_eq!(copy, source);
    Ok(())
}
