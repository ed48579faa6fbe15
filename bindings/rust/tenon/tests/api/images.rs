use tenon::ops::{self, BlurOptions, Border, Filter, Flip, ImageFormat, Interpolation};
use tenon::ops::{ResizeOptions, Size, Turn};
use tenon::{ErrorKind, Op, Result, View, ViewMut};

use crate::assert_error;

const NHWC: ImageFormat = ImageFormat::Nhwc;

#[test]
fn named_settings_resize_as_their_libraries_do() -> Result<()> {
    let source = View::new(&[10u8, 200, 30, 90, 250, 0, 120, 64], [1, 1, 8, 1])?;
    // What Pillow and OpenCV give for this row.
    for (options, expected) in [
        (ResizeOptions::pillow(Interpolation::Nearest), [10, 30, 250, 0, 64]),
        (ResizeOptions::pillow(Interpolation::Linear), [88, 85, 157, 77, 87]),
        (ResizeOptions::pillow(Interpolation::Cubic), [89, 82, 163, 75, 85]),
        (ResizeOptions::torchvision(Interpolation::Nearest), [10, 200, 90, 250, 120]),
        (ResizeOptions::torchvision(Interpolation::Linear), [88, 85, 157, 77, 87]),
        (ResizeOptions::opencv(Filter::Nearest), [10, 200, 90, 250, 120]),
        (ResizeOptions::opencv(Filter::Linear), [67, 47, 170, 12, 81]),
        (ResizeOptions::opencv(Filter::Cubic), [71, 42, 199, 0, 85]),
        (ResizeOptions::opencv(Filter::Area), [81, 80, 170, 61, 85]),
    ] {
        let resized = ops::resize(source, Size { width: 5, height: 1 }, options.clone())?;
        assert_eq!(resized.as_slice::<u8>()?, expected, "{options:?}");
    }
    Ok(())
}

#[test]
fn resize_takes_its_size_from_a_planar_destination() -> Result<()> {
    let source = View::new(&[0f32, 2.0, 4.0, 6.0, 10.0, 12.0, 14.0, 16.0], [1, 2, 1, 4])?;
    let options = ResizeOptions::new().format(ImageFormat::Nchw);
    let mut halved = [0f32; 4];
    ops::resize_into(source, ViewMut::new(&mut halved, [1, 2, 1, 2])?, options.clone())?;
    assert_eq!(halved, [1.0, 5.0, 11.0, 15.0]);

    let wrong = ops::resize_into(source, ViewMut::new(&mut halved, [4])?, options);
    assert_error(wrong, ErrorKind::Invalid, &["destination of 4 axes", "[4]"]);
    Ok(())
}

#[test]
fn blur_tells_width_from_height() -> Result<()> {
    let source = View::new(&[0u8, 0, 0, 0, 160, 0, 0, 0, 0], [1, 3, 3, 1])?;
    let along_rows = BlurOptions::new().kernel(Size { width: 3, height: 1 });
    let reflected = ops::gaussian_blur(source, along_rows.clone())?;
    assert_eq!(reflected.as_slice::<u8>()?, [0, 0, 0, 80, 80, 80, 0, 0, 0]);

    let mut blurred = [9u8; 9];
    let options = along_rows.border(Border::Constant);
    ops::gaussian_blur_into(source, ViewMut::new(&mut blurred, [1, 3, 3, 1])?, options)?;
    assert_eq!(blurred, [0, 0, 0, 40, 80, 40, 0, 0, 0]);

    let down_columns = BlurOptions::new().sigma_xy(0.01, 1.0).border(Border::Constant);
    let blurred = ops::gaussian_blur(source, down_columns)?;
    assert_eq!(blurred.as_slice::<u8>()?, [0, 39, 0, 0, 64, 0, 0, 39, 0]);
    assert_error(ops::gaussian_blur(source, BlurOptions::new()), ErrorKind::Invalid, &["sigma"]);
    Ok(())
}

#[test]
fn flips_and_turns_go_the_way_that_they_say() -> Result<()> {
    let source = View::new(&[1u8, 2, 3, 4, 5, 6], [1, 2, 3, 1])?;
    let mut planar = [0u8; 6];
    for (flip, expected) in [
        (Flip::Horizontal, [3, 2, 1, 6, 5, 4]),
        (Flip::Vertical, [4, 5, 6, 1, 2, 3]),
        (Flip::Both, [6, 5, 4, 3, 2, 1]),
    ] {
        assert_eq!(ops::flip(source, flip, NHWC)?.as_slice::<u8>()?, expected);
        let destination = ViewMut::new(&mut planar, [1, 1, 2, 3])?;
        ops::flip_into(source.permuted([0, 3, 1, 2])?, destination, flip, ImageFormat::Nchw)?;
        assert_eq!(planar, expected);
    }
    for (turn, shape, expected) in [
        (Turn::Clockwise, [1, 3, 2, 1], [4, 1, 5, 2, 6, 3]),
        (Turn::Half, [1, 2, 3, 1], [6, 5, 4, 3, 2, 1]),
        (Turn::Counterclockwise, [1, 3, 2, 1], [3, 6, 2, 5, 1, 4]),
    ] {
        assert_eq!(ops::quarter_turn(source, turn, NHWC)?.as_slice::<u8>()?, expected);
        ops::quarter_turn_into(source, ViewMut::new(&mut planar, shape)?, turn, NHWC)?;
        assert_eq!(planar, expected);
    }
    Ok(())
}

#[test]
fn the_options_reach_vector_kernels_without_a_copy() -> Result<()> {
    let pixels = vec![0u8; 48 * 64 * 3];
    let source = View::new(&pixels, [1, 48, 64, 3])?;
    let sized = [source, View::absent(), View::absent(), View::new(&[20i64, 30], [2])?];
    let resize = |options| Op::builder("Resize").attributes(options);
    let blur = Op::builder("GaussianBlur").attributes(BlurOptions::new().sigma(2.0));
    for (builder, inputs, algorithm) in [
        (resize(ResizeOptions::pillow(Interpolation::Cubic)), &sized[..], "simd.resize"),
        (resize(ResizeOptions::opencv(Filter::Nearest)), &sized, "simd.resize_nearest"),
        (blur, &[source], "simd.gaussian_blur"),
    ] {
        let mut op = builder.build()?;
        op.run(inputs)?;
        assert_eq!((op.step()?.algorithm, op.step()?.copied_bytes), (algorithm.into(), 0));
    }
    Ok(())
}

#[test]
fn an_empty_source_or_a_wrong_destination_is_refused() -> Result<()> {
    let empty = View::new::<u8>(&[], [1, 0, 4, 3])?;
    let size = Size { width: 2, height: 2 };
    for result in [
        ops::resize(empty, size, ResizeOptions::new()),
        ops::gaussian_blur(empty, BlurOptions::new().sigma(1.0)),
        ops::flip(empty, Flip::Both, NHWC),
        ops::quarter_turn(empty, Turn::Half, NHWC),
    ] {
        assert_error(result, ErrorKind::Invalid, &["empty"]);
    }
    let source = View::new(&[1u8; 6], [1, 2, 3, 1])?;
    let mut pixels = [7u8; 6];
    let unturned = ViewMut::new(&mut pixels, [1, 2, 3, 1])?;
    let result = ops::quarter_turn_into(source, unturned, Turn::Clockwise, NHWC);
    assert_error(result, ErrorKind::Invalid, &["[1, 3, 2, 1]", "[1, 2, 3, 1]"]);
    assert_eq!(pixels, [7; 6]);
    Ok(())
}
