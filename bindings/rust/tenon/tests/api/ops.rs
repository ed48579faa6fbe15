use tenon::ops::{self, *};
use tenon::{DType, ErrorKind, ImageLayout, Op, Result, Tensor, View, ViewMut};

use crate::assert_error;

const FOUR: [f32; 4] = [1.0, 2.0, 3.0, 4.0];

#[track_caller]
fn assert_close(actual: Result<Tensor>, expected: &[f32]) {
    let actual = ops::cast(&actual.unwrap(), DType::F32).unwrap();
    let actual = actual.as_slice::<f32>().unwrap();
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close && actual.len() == expected.len(), "expected {expected:?}, got {actual:?}");
}

#[test]
fn convolutions_and_pools() -> Result<()> {
    let (x, w) = (View::new(&FOUR, [1, 1, 4])?, View::new(&[1f32, 10.0], [1, 1, 2])?);
    let bias = Some(View::new(&[0.5f32], [1])?);
    assert_close(conv(x, w, bias, ConvOptions::new().strides([2]).groups(1)), &[21.5, 43.5]);
    let dilated = ConvOptions::new().dilations([2]).padding(Padding::Symmetric(&[1]));
    assert_close(conv(x, w, None, dilated), &[20.0, 31.0, 42.0, 3.0]);
    let same = ConvOptions::new().padding(Padding::Symmetric(&[5])).padding(Padding::SameLower);
    assert_close(conv(x, w, None, same), &[10.0, 21.0, 32.0, 43.0]);

    assert_close(max_pool(x, PoolOptions::new([3]).strides([3]).ceil_mode(true)), &[3.0, 4.0]);
    let padded = PoolOptions::new([2]).padding(Padding::Explicit { begin: &[1], end: &[0] });
    assert_close(average_pool(x, padded.count_padding(true)), &[0.5, 1.5, 2.5, 3.5]);
    assert_close(global_average_pool(x), &[2.5]);
    Ok(())
}

#[test]
fn products_and_reductions() -> Result<()> {
    let x = View::new(&FOUR, [2, 2])?;
    assert_close(matmul(x, x), &[7.0, 10.0, 15.0, 22.0]);
    let options = GemmOptions::new().transpose_a(true).transpose_b(false).alpha(2.0).beta(-1.0);
    assert_close(gemm(x, x, Some(x), options), &[19.0, 26.0, 25.0, 36.0]);
    let cases = [
        (Reduce::Max, [2.0, 4.0]),
        (Reduce::Mean, [1.5, 3.5]),
        (Reduce::Min, [1.0, 3.0]),
        (Reduce::Prod, [2.0, 12.0]),
        (Reduce::Sum, [3.0, 7.0]),
    ];
    for (function, expected) in cases {
        assert_close(reduce(function, x, &[-1], ReduceOptions::new()), &expected);
    }
    assert_eq!(reduce(Reduce::Sum, x, &[], ReduceOptions::new().keep_dims(false))?.shape(), []);
    assert_close(softmax(x, 0), &[0.119203, 0.119203, 0.880797, 0.880797]);
    Ok(())
}

#[test]
fn every_elementwise_function() -> Result<()> {
    use {Binary::*, Unary::*};
    let (a, b) = (View::scalar(&1.5f32), View::scalar(&2f32));
    let rounding = [(Abs, 1.5), (Ceil, 2.0), (Floor, 1.0), (Neg, -1.5), (Relu, 1.5)];
    let curves = [(Erf, 0.966105), (Exp, 4.481689), (Gelu, 1.399789), (HardSwish, 1.125)];
    let roots = [(Log, 0.405465), (Reciprocal, 0.666667), (Sqrt, 1.224745)];
    let squashing = [(Sigmoid, 0.817574), (Tanh, 0.905148)];
    for (function, expected) in [&rounding[..], &curves, &roots, &squashing].concat() {
        assert_close(unary(function, a), &[expected]);
    }
    let arithmetic = [(Add, 3.5), (Div, 0.75), (Mul, 3.0), (Pow, 2.25), (Sub, -0.5)];
    let order = [(Equal, 0.0), (Greater, 0.0), (Less, 1.0), (Max, 2.0), (Min, 1.5)];
    for (function, expected) in [arithmetic, order].concat() {
        assert_close(binary(function, a, b), &[expected]);
    }
    let (yes, no) = (View::scalar(&true), View::scalar(&false));
    assert_eq!(unary(Not, no)?.as_slice::<bool>()?, [true]);
    assert_close(binary(And, yes, no), &[0.0]);
    assert_close(binary(Or, yes, no), &[1.0]);
    assert_close(clip(View::new(&FOUR, [4])?, 2f32, 3.0), &[2.0, 2.0, 3.0, 3.0]);
    Ok(())
}

#[test]
fn casts_and_writes_in_place() -> Result<()> {
    let wild = [-1.5f32, 2.9, 300.0, f32::NAN];
    assert_eq!(cast(View::new(&wild, [4])?, DType::U8)?.as_slice::<u8>()?, [0, 2, 255, 0]);

    let mut data = FOUR;
    let options = AddUpdateOptions::new().alpha(2.0).beta(3.0).bias(0.5);
    add_update(ViewMut::strided(&mut data, [2], [2], 0)?, View::scalar(&10f32), options)?;
    assert_eq!(data, [32.5, 2.0, 36.5, 4.0]);

    let x = View::new(&FOUR, [4])?;
    relayout(x, ViewMut::new(&mut data, [2, 2])?.permuted([1, 0])?)?;
    assert_eq!(data, [1.0, 3.0, 2.0, 4.0]);
    let overlapping = ViewMut::strided(&mut data, [4], [0], 0)?;
    assert_error(relayout(x, overlapping), ErrorKind::Invalid, &["overlap"]);
    let mut add = Op::builder("Add").build()?;
    let aliased = add.run_in_place(&[View::absent(), x], 0, ViewMut::new(&mut data, [4])?);
    assert_error(aliased, ErrorKind::Invalid, &["overlap"]);
    Ok(())
}

#[test]
fn remap_honours_each_option() -> Result<()> {
    let layout = ImageLayout { width: 4, height: 1, channels: 1, row_bytes: 0 };
    let source = View::image(&[10u8, 20, 30, 40], layout)?;
    let map = View::new(&[-2f32, 0.0, 1.3, 0.0], [1, 1, 2, 2])?;
    let options = |border| RemapOptions::new().border(border).border_value([7.0]);
    let borders = [Border::Replicate, Border::Constant, Border::Reflect, Border::Reflect101];
    for (border, outside) in borders.into_iter().zip([10.0, 7.0, 20.0, 30.0]) {
        assert_close(remap(source, map, options(border)), &[outside, 23.0]);
    }
    let nearest = options(Border::Wrap).interpolation(Interpolation::Nearest);
    assert_close(
        remap(source.permuted([0, 3, 1, 2])?, map, nearest.format(ImageFormat::Nchw)),
        &[30.0, 20.0],
    );

    for (border, outside) in [(Border::Transparent, 99), (Border::Constant, 7)] {
        let mut pixels = [99u8; 2];
        let destination = ViewMut::image(&mut pixels, ImageLayout { width: 2, ..layout })?;
        remap_into(source, map, destination, options(border))?;
        assert_eq!(pixels, [outside, 23]);
    }
    Ok(())
}

#[test]
fn other_operators_go_by_name() -> Result<()> {
    let found = Op::builder("NonZero").build()?.run(&[View::new(&[0, 5, 0, 6], [4])?])?;
    assert_eq!(found[0].shape(), [1, 2]);
    assert_eq!(found[0].as_slice::<i64>()?, [1, 3]);

    let value = Tensor::from_slice(&[7u8], [1])?;
    let mut fill = Op::builder("ConstantOfShape").attribute("value", value).build()?;
    assert_eq!(fill.run(&[View::new(&[2i64], [1])?])?[0].as_slice::<u8>()?, [7, 7]);

    let misspelt = Op::builder("Softmax").attribute("axes", 1).build();
    assert_error(misspelt, ErrorKind::Invalid, &["axes", "axis"]);
    Ok(())
}
