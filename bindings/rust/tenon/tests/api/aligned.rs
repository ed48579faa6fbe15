use tenon::ops::{
    self, Fit, ImageFormat, Point, Preprocess, PreprocessOptions, Rect, RotatedRect, Size,
    Transform, Turn, WarpOptions,
};
use tenon::{DType, ErrorKind, Frame, PixelFormat, Result, Tensor, View, YuvMatrix, YuvRange};

use crate::assert_error;

const SIZE: Size = Size { width: 8, height: 4 };

/// Each pixel is 10 times its row plus its column.
fn numbered() -> Vec<u8> {
    (0..32).map(|i| i / 8 * 10 + i % 8).collect()
}

fn codes(width: usize, height: usize) -> PreprocessOptions {
    let options = PreprocessOptions::new(Size { width, height }).channels(PixelFormat::Gray);
    options.dtype(DType::U8).format(ImageFormat::Nhwc)
}

#[test]
fn a_transform_means_the_same_to_preprocess_and_to_a_warp() -> Result<()> {
    let pixels = numbered();
    let frame = Frame::new(&pixels, PixelFormat::Gray, SIZE, 0)?;
    let rows = [[2.0, 0.0, 1.0], [0.0, 2.0, 0.0]];
    let transform = Transform::from_centres(rows);
    assert_eq!((transform.centre_matrix(), transform.matrix()[0]), (rows, [2.0, 0.0, 0.5]));
    let mut preprocess = Preprocess::new(codes(2, 2));
    assert_eq!(preprocess.run_aligned(&frame, &[transform])?.as_bytes(), [1, 3, 21, 23]);
    assert_eq!(preprocess.step()?.algorithm, "simd.preprocess");
    let (image, options) =
        (View::new(&pixels, [1, 4, 8, 1])?, WarpOptions::new(Size { width: 2, height: 2 }));
    assert_eq!(ops::warp_affine(image, &transform, options.clone())?.as_bytes(), [1, 3, 21, 23]);
    assert_eq!(ops::warp_affine(image, &rows, options)?.as_bytes(), [1, 3, 21, 23]);
    assert_eq!(*preprocess.run_aligned::<3>(&frame, &[])?.shape(), [0, 2, 2, 1]);
    Ok(())
}

#[test]
fn four_corners_give_a_perspective_sample() -> Result<()> {
    let pixels = numbered();
    let frame = Frame::new(&pixels, PixelFormat::Gray, SIZE, 0)?;
    let centres = Rect { left: 0.5, top: 0.5, right: 1.5, bottom: 1.5 }.corners();
    let corners = [(1.5, 0.5), (6.5, 1.5), (5.5, 2.5), (0.5, 3.5)].map(|(x, y)| Point { x, y });
    let transform = ops::fit_perspective(&centres, &corners)?;
    let mut batch = Tensor::zeros(DType::U8, [1, 2, 2, 1])?;
    Preprocess::new(codes(2, 2)).run_aligned_into(&frame, &[transform], &mut batch)?;
    assert_eq!(batch.as_bytes(), [1, 16, 30, 25]);
    Ok(())
}

#[test]
fn a_rotated_region_is_letterboxed() -> Result<()> {
    let pixels = numbered();
    let frame = Frame::new(&pixels, PixelFormat::Gray, SIZE, 0)?;
    let column =
        RotatedRect { centre: Point { x: 2.5, y: 2.0 }, width: 4.0, height: 1.0, degrees: 90.0 };
    let mut preprocess = Preprocess::new(codes(6, 1).fit(Fit::Letterbox).pad_value([99.0]));
    let (batch, back) = preprocess.run_rotated(&frame, &[column])?;
    assert_eq!(batch.as_bytes(), [99, 2, 12, 22, 32, 99]);
    let Point { x, y } = back[0].point_to_frame(Point { x: 1.0, y: 0.0 });
    assert!((x - 3.0).hypot(y) < 1e-6, "{x}, {y}");
    Ok(())
}

#[test]
fn a_turned_frame_is_seen_upright_and_points_go_back() -> Result<()> {
    let pixels = numbered();
    let raw = Frame::new(&pixels, PixelFormat::Gray, SIZE, 0)?;
    let mut preprocess = Preprocess::new(codes(4, 8));
    for (frame, first_row, (x, y)) in [
        (raw.turned(Turn::Clockwise), [30, 20, 10, 0], (0.5, 3.5)),
        (raw.turned(Turn::Clockwise).mirrored(), [0, 10, 20, 30], (0.5, 0.5)),
        (raw.mirrored().turned(Turn::Clockwise), [37, 27, 17, 7], (7.5, 3.5)),
    ] {
        assert_eq!(preprocess.run(&frame, &[frame.bounds()])?.0.as_bytes()[..4], first_row);
        assert_eq!(
            preprocess.points_to_raw_frame(&frame, &[Point { x: 0.5, y: 0.5 }])?,
            [Point { x, y }]
        );
        assert_error(ops::convert_color(&frame, PixelFormat::Rgb), ErrorKind::Invalid, &["turned"]);
    }
    Ok(())
}

#[test]
fn deep_frames_come_in_and_yuv_goes_out() -> Result<()> {
    let size = Size { width: 2, height: 2 };
    let ten_bits = [64u16, 940, 502, 502, 512, 512];
    let frame = Frame::deep(&ten_bits, PixelFormat::I420, size, 0)?.bits(10);
    assert_eq!(ops::convert_color(&frame, PixelFormat::Gray)?.as_bytes(), [0, 255, 128, 128]);
    let p010 = Tensor::from_slice(&ten_bits.map(|code| code << 6), [6])?;
    let frame = Frame::new(p010.as_bytes(), PixelFormat::P010, size, 0)?;
    let planes = ops::convert_to_yuv(&frame, PixelFormat::Nv12)?;
    assert_eq!(
        [planes[0].as_bytes(), planes[1].as_bytes()].concat(),
        [16, 235, 126, 126, 128, 128]
    );
    assert_error(
        Frame::new(&p010.as_bytes()[1..], PixelFormat::P010, size, 0),
        ErrorKind::Invalid,
        &["even address"],
    );

    let red = Frame::new(&[255, 0, 0], PixelFormat::Rgb, Size { width: 1, height: 1 }, 0)?;
    let planes =
        ops::convert_to_yuv(&red.yuv(YuvMatrix::Bt709, YuvRange::Limited), PixelFormat::I420)?;
    assert_eq!(Vec::from_iter(planes.iter().map(|plane| plane.as_bytes()[0])), [63, 102, 240]);
    Ok(())
}
