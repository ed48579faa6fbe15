use tenon::ops::{self, Size};
use tenon::{ErrorKind, Frame, ImageLayout, PixelFormat, Plane, Result, ViewMut};
use tenon::{YuvMatrix, YuvRange};

use crate::assert_error;

const SIZE: Size = Size { width: 3, height: 3 };
/// In BT.601 with limited range.
const RED: [u8; 3] = [81, 90, 240];
const BLUE: [u8; 3] = [41, 240, 110];

fn rgb(frame: &Frame) -> Result<Vec<u8>> {
    Ok(ops::convert_color(frame, PixelFormat::Rgb)?.as_slice()?.into())
}

#[test]
fn every_yuv_layout_gives_the_same_odd_sized_picture() -> Result<()> {
    // Red, with blue in the last column of the first two rows and the first two of the last.
    let ([r, ru, rv], [b, bu, bv]) = (RED, BLUE);
    let (red, blue) = ([254, 0, 0], [0, 0, 255]);
    let expected = [red, red, blue, red, red, blue, blue, blue, red].concat();
    let (luma, padded) =
        ([r, r, b, r, r, b, b, b, r], [r, r, b, 9, 9, r, r, b, 9, 9, b, b, r, 9, 9]);
    let (upper, lower) = ([r, ru, r, rv, b, bu, 9, bv], [b, bu, b, bv, r, ru, 9, rv]);
    for (format, row_bytes, bytes) in [
        (PixelFormat::Nv12, 0, [&luma[..], &[ru, rv, bu, bv, bu, bv, ru, rv]].concat()),
        (PixelFormat::Nv21, 3, [&luma[..], &[rv, ru, bv, bu, bv, bu, rv, ru]].concat()),
        (PixelFormat::Nv12, 5, [&padded[..], &[ru, rv, bu, bv, 9, bu, bv, ru, rv]].concat()),
        (PixelFormat::I420, 0, [&luma[..], &[ru, bu, bu, ru, rv, bv, bv, rv]].concat()),
        (PixelFormat::I420, 5, [&padded[..], &[ru, bu, 9, bu, ru, 9, rv, bv, 9, bv, rv]].concat()),
        (PixelFormat::Yuyv, 0, [upper, upper, lower].concat()),
    ] {
        assert_eq!(rgb(&Frame::new(&bytes, format, SIZE, row_bytes)?)?, expected, "{format:?}");
        let short = Frame::new(&bytes[..bytes.len() - 1], format, SIZE, row_bytes);
        assert_error(short, ErrorKind::Invalid, &["3x3", "needs", "bytes"]);
    }
    let planes = [
        Plane { data: &padded, row_bytes: 5 },
        Plane { data: &[ru, bu, bu, ru], row_bytes: 0 },
        Plane { data: &[rv, bv, 9, 9, bv, rv], row_bytes: 4 },
    ];
    assert_eq!(rgb(&Frame::from_planes(&planes, PixelFormat::I420, SIZE)?)?, expected);
    Ok(())
}

#[test]
fn the_matrix_and_range_reach_the_operator() -> Result<()> {
    let frame = Frame::new(&[100, 128, 178], PixelFormat::Nv12, Size { width: 1, height: 1 }, 0)?;
    assert_eq!(rgb(&frame)?, [178, 57, 98]);
    assert_eq!(rgb(&frame.yuv(YuvMatrix::Bt601, YuvRange::Full))?, [170, 64, 100]);
    assert_eq!(rgb(&frame.yuv(YuvMatrix::Bt709, YuvRange::Full))?, [179, 77, 100]);
    Ok(())
}

#[test]
fn conversion_leaves_the_destinations_padding_alone() -> Result<()> {
    let size = Size { width: 1, height: 2 };
    let frame = Frame::new(&[1, 2, 3, 9, 4, 5, 6], PixelFormat::Bgr, size, 4)?;
    let mut pixels = [7u8; 10];
    let layout = ImageLayout { width: 1, height: 2, channels: 4, row_bytes: 5 };
    ops::convert_color_into(&frame, PixelFormat::Rgba, ViewMut::image(&mut pixels, layout)?)?;
    assert_eq!(pixels, [3, 2, 1, 255, 7, 6, 5, 4, 255, 7]);
    assert_error(ops::convert_color(&frame, PixelFormat::Nv12), ErrorKind::Invalid, &["nv12"]);
    Ok(())
}

#[test]
fn a_frame_that_does_not_fit_its_memory_is_refused() {
    let data = &[0; 64];
    let nv12 = |size, row_bytes| Frame::new(data, PixelFormat::Nv12, size, row_bytes);
    let huge = Size { width: usize::MAX, height: usize::MAX };
    let one_plane = [Plane { data, row_bytes: 0 }];
    for (frame, cause) in [
        (nv12(Size { width: 0, height: 3 }, 0), "empty"),
        (nv12(SIZE, 2), "at least 3, got 2"),
        (nv12(SIZE, 16), "plane 1 needs 20 bytes, got 16"),
        (nv12(SIZE, usize::MAX), "plane 0 needs"),
        (Frame::new(data, PixelFormat::Yuyv, huge, 0), "plane 0 needs"),
        (Frame::from_planes(&one_plane, PixelFormat::I420, SIZE), "expected 3 plane(s), got 1"),
    ] {
        assert_error(frame, ErrorKind::Invalid, &[cause]);
    }
}
