use tenon::ops::{
    self, Border, Direction, GridPadding, GridSampleOptions, Interpolation, Lens, Matrices,
    RemapOptions, Size, UndistortOptions, WarpOptions,
};
use tenon::{ErrorKind, ImageLayout, Op, Result, View, ViewMut};

use crate::assert_error;

/// The rows 1 2 3 and 4 5 6, with padding between them and none after.
const PIXELS: [u8; 7] = [1, 2, 3, 99, 4, 5, 6];
const LAYOUT: ImageLayout = ImageLayout { width: 3, height: 2, channels: 1, row_bytes: 4 };
const SIZE: Size = Size { width: 3, height: 2 };
const SHIFT: [[f32; 3]; 2] = [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]];

fn with_border(border: Border) -> WarpOptions {
    WarpOptions::new(SIZE).sampling(RemapOptions::new().border(border))
}

#[test]
fn matrices_go_either_way() -> Result<()> {
    let (image, options) = (View::image(&PIXELS, LAYOUT)?, with_border(Border::Constant));
    let read = ops::warp_affine(image, &SHIFT, options.clone())?;
    assert_eq!(read.as_slice::<u8>()?, [2, 3, 0, 5, 6, 0]);
    let forward = options.direction(Direction::SourceToOutput);
    let homography = [[2.0, 0.0, 2.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]];
    let moved = ops::warp_perspective(image, &homography, forward.clone())?;
    assert_eq!(moved.as_slice::<u8>()?, [0, 1, 2, 0, 4, 5]);
    assert_error(
        ops::warp_affine(image, &[[0.0; 3]; 2], forward),
        ErrorKind::Invalid,
        &["singular"],
    );
    Ok(())
}

#[test]
fn many_crops_of_one_frame() -> Result<()> {
    let image = View::image(&PIXELS, LAYOUT)?;
    let crops = [SHIFT, [[1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]];
    let options = WarpOptions::new(Size { width: 2, height: 1 });
    let batch = ops::warp_affine(image, Matrices::indexed(&crops, &[0, 0]), options.clone())?;
    assert_eq!(batch.as_slice::<u8>()?, [2, 3, 4, 5]);
    let beyond = ops::warp_affine(image, Matrices::indexed(&crops, &[0, 1]), options);
    assert_error(beyond, ErrorKind::Invalid, &["index 1", "got 1"]);
    Ok(())
}

#[test]
fn a_transparent_border_keeps_the_canvas() -> Result<()> {
    let (image, options) = (View::image(&PIXELS, LAYOUT)?, with_border(Border::Transparent));
    let mut canvas = [7u8; 7];
    ops::warp_affine_into(image, &SHIFT, ViewMut::image(&mut canvas, LAYOUT)?, options.clone())?;
    assert_eq!(canvas, [2, 3, 7, 7, 5, 6, 7]);
    let up = [[1.0, 0.0, 0.0], [0.0, 1.0, 1.0], [0.0, 0.0, 1.0]];
    ops::warp_perspective_into(image, &up, ViewMut::image(&mut canvas, LAYOUT)?, options)?;
    assert_eq!(canvas, [4, 5, 6, 7, 5, 6, 7]);
    Ok(())
}

#[test]
fn a_slice_is_warped_without_a_copy_and_a_short_one_is_refused() -> Result<()> {
    let mut op = Op::builder("WarpAffine").attributes(WarpOptions::new(SIZE)).build()?;
    op.run(&[View::image(&PIXELS, LAYOUT)?, View::new(SHIFT.as_flattened(), [1, 2, 3])?])?;
    let step = op.step()?;
    assert_eq!((step.algorithm.as_str(), step.copied_bytes), ("simd.warp_affine", 0));
    assert_error(View::image(&PIXELS[..6], LAYOUT), ErrorKind::Invalid, &["6"]);
    Ok(())
}

#[test]
fn maps_from_lenses_and_planes() -> Result<()> {
    let camera = |focal| [[focal, 0.0, 0.0], [0.0, focal, 0.0], [0.0, 0.0, 1.0]];
    let options =
        UndistortOptions::new(Size { width: 2, height: 1 }).new_camera_matrix(camera(1.0));
    let barrel = ops::undistort_map(camera(4.0), Lens::Pinhole(&[-0.25, 0.0, 0.0, 0.0]), options)?;
    assert_eq!(barrel.as_slice::<f32>()?, [0.0, 0.0, 3.0, 0.0]);
    let turned = options.rotation([[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    let fisheye = ops::undistort_map(camera(4.0), Lens::Fisheye([0.0; 4]), turned)?;
    assert_eq!(fisheye.as_slice::<f32>()?, [0.0, 0.0, 0.0, std::f32::consts::PI]);

    let joined = ops::join_map(View::new(&[1f32, 2.0], [1, 2])?, View::new(&[3f32, 4.0], [1, 2])?)?;
    assert_eq!(joined.as_slice::<f32>()?, [1.0, 3.0, 2.0, 4.0]);
    Ok(())
}

#[test]
fn gradients() -> Result<()> {
    let (map, dy) = (View::new(&[0.25f32, 0.0], [1, 1, 1, 2])?, View::new(&[4f32], [1; 4])?);
    let size = Size { width: 2, height: 1 };
    let by_source = ops::remap_backward_data(map, dy, size, RemapOptions::new())?;
    assert_eq!(by_source.as_slice::<f32>()?, [3.0, 1.0]);
    let source = View::new(&[1f32, 3.0], [1, 1, 2, 1])?;
    let by_map = ops::remap_backward_map(source, map, dy, RemapOptions::new())?;
    assert_eq!(by_map.as_slice::<f32>()?, [8.0, 0.0]);
    Ok(())
}

#[test]
fn grid_sample_options() -> Result<()> {
    let (source, grid) = (View::new(&[8f32, 16.0], [1, 1, 2])?, View::new(&[1.5f32], [1, 1, 1])?);
    let new = GridSampleOptions::new;
    for (options, expected) in [
        (new(), 0.0),
        (new().align_corners(true), 12.0),
        (new().align_corners(true).interpolation(Interpolation::Nearest), 16.0),
        (new().align_corners(true).padding(GridPadding::Reflection), 14.0),
        (new().padding(GridPadding::Border), 16.0),
    ] {
        assert_eq!(ops::grid_sample(source, grid, options)?.as_slice::<f32>()?, [expected]);
    }
    Ok(())
}
