use tenon::ops::{Filter, Fit, ImageFormat, Point, Preprocess, PreprocessOptions, Rect, Size};
use tenon::{Backend, DType, ErrorKind, Frame, PixelFormat, Policy, Result, Tensor, ViewMut};

use crate::assert_error;

const RAMP: [u8; 8] = [0, 20, 40, 60, 100, 120, 140, 160];

fn ramp() -> Result<Frame<'static>> {
    Frame::new(&RAMP, PixelFormat::Gray, Size { width: 4, height: 2 }, 0)
}

fn gray(width: usize, height: usize) -> PreprocessOptions {
    PreprocessOptions::new(Size { width, height }).channels(PixelFormat::Gray)
}

fn rect(left: f32, top: f32, right: f32, bottom: f32) -> Rect {
    Rect { left, top, right, bottom }
}

#[test]
fn regions_are_letterboxed_into_the_callers_batch_and_map_back() -> Result<()> {
    let frame = ramp()?;
    let regions = [frame.bounds(), rect(2.0, 0.0, 4.0, 2.0)];
    let options = gray(2, 3).fit(Fit::Letterbox).pad_value([250.0]).mean([10.0]).scale([0.5]);
    for (backend, algorithm) in [(Backend::Auto, "simd.preprocess"), (Backend::Naive, "naive")] {
        let mut preprocess =
            Preprocess::new(options.clone()).policy(Policy::new().backend(backend));
        let mut batch = [0f32; 12];
        let input = ViewMut::new(&mut batch, [2, 1, 3, 2])?;
        let transforms = preprocess.run_into(&frame, &regions, input)?;
        assert_eq!(batch[..6], [120.0, 120.0, 25.0, 45.0, 120.0, 120.0]);
        assert_eq!(batch[6..], [15.0, 25.0, 65.0, 75.0, 120.0, 120.0]);
        assert_eq!(transforms[0].rect_to_frame(rect(0.0, 1.0, 2.0, 2.0)), frame.bounds());
        let point = transforms[1].point_to_frame(Point { x: 0.5, y: 1.0 });
        assert_eq!(point, Point { x: 2.5, y: 1.0 });
        assert_eq!(
            (preprocess.step()?.algorithm, preprocess.step()?.copied_bytes),
            (algorithm.into(), 0)
        );
    }
    Ok(())
}

#[test]
fn one_object_serves_changing_formats_and_region_counts() -> Result<()> {
    let size = Size { width: 1, height: 1 };
    let options = PreprocessOptions::new(size).channels(PixelFormat::Bgr).format(ImageFormat::Nhwc);
    let mut preprocess = Preprocess::new(options.dtype(DType::U8));
    for (format, count, pixel) in [
        (PixelFormat::Rgb, 2, [240, 90, 81]),
        (PixelFormat::Bgr, 0, [0; 3]),
        (PixelFormat::Bgr, 1, [81, 90, 240]),
        (PixelFormat::Nv12, 3, [0, 0, 254]),
    ] {
        let frame = Frame::new(&[81, 90, 240], format, size, 0)?;
        let (batch, transforms) = preprocess.run(&frame, &vec![frame.bounds(); count])?;
        assert_eq!((&*batch.shape(), transforms.len()), (&[count, 1, 1, 3][..], count));
        assert_eq!(batch.as_slice::<u8>()?, pixel.repeat(count));
    }
    Ok(())
}

#[test]
fn a_crop_keeps_the_middle() -> Result<()> {
    let frame = ramp()?;
    let options = gray(2, 2).fit(Fit::Crop { fraction: 1.0 }).filter(Filter::Nearest);
    let mut preprocess = Preprocess::new(options.normalize([0.0], [2.0 / 255.0]));
    let (batch, transforms) = preprocess.run(&frame, &[frame.bounds()])?;
    assert_eq!(batch.as_slice::<f32>()?, [10.0, 20.0, 60.0, 70.0]);
    assert_eq!(transforms[0].matrix(), [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
    Ok(())
}

#[test]
fn no_point_of_a_lens_map_reads_outside_the_frame() -> Result<()> {
    let codes = Vec::from_iter(0..=255);
    let frame = Frame::new(&codes, PixelFormat::Gray, Size { width: 64, height: 4 }, 0)?;
    let points = [63.0, 3.0, 0.5, 0.0, 1e30, -1e30, f32::NAN, f32::INFINITY];
    let map = Tensor::from_slice(&points, [1, 1, 4, 2])?;
    let mut preprocess = Preprocess::new(gray(4, 1).pad_value([7.0])).lens_map(map);
    let (batch, _) = preprocess.run(&frame, &[rect(0.0, 0.0, 4.0, 1.0)])?;
    assert_eq!(batch.as_slice::<f32>()?, [255.0, 0.5, 7.0, 7.0]);
    assert_eq!(preprocess.step()?.algorithm, "simd.preprocess");
    Ok(())
}

#[test]
fn bad_arguments_are_refused_before_anything_is_written() -> Result<()> {
    let frame = ramp()?;
    let whole = frame.bounds();
    let plain = || Preprocess::new(gray(2, 2));
    let mapped = |dtype, shape: &[usize]| Ok(plain().lens_map(Tensor::zeros(dtype, shape)?));
    let mut batch = [7f32; 4];
    for (mut preprocess, regions, cause) in [
        (mapped(DType::F32, &[2, 4, 2])?, &[whole][..], "(1, height, width, 2)"),
        (plain(), &[rect(3.0, 0.0, 1.0, 2.0)], "region 0"),
        (plain(), &[rect(0.0, 0.0, f32::NAN, 2.0)], "region 0"),
        (plain(), &[whole, whole], "[2, 1, 2, 2]"),
        (Preprocess::new(gray(2, 2).mean([1.0, 2.0])), &[whole], "mean"),
    ] {
        let result = preprocess.run_into(&frame, regions, ViewMut::new(&mut batch, [1, 1, 2, 2])?);
        assert_error(result, ErrorKind::Invalid, &[cause]);
        assert_eq!(batch, [7.0; 4]);
    }
    let mut integer_map = mapped(DType::I32, &[1, 2, 4, 2])?;
    assert_error(integer_map.run(&frame, &[whole]), ErrorKind::Unsupported, &["f32", "i32"]);
    assert_error(plain().step(), ErrorKind::Invalid, &["nothing has run"]);
    Ok(())
}
