//! The way from a model's input back to its frame.

use std::ops::Deref;

use super::{Point, Rect};

/// From a sample of [`Preprocess`](super::Preprocess) to the upright, undistorted frame. It is affine
/// with two rows, and perspective with three.
///
/// Its points count from the pixels' edges, and a bare matrix for the warps from their centres, so
/// a conversion must say which is meant. The warps take a `Transform` as it is, but not its matrix:
///
/// ```compile_fail,E0277
/// use tenon::ops::{self, Size, Transform, WarpOptions};
///
/// let image = tenon::View::new(&[0u8], [1, 1, 1, 1]).unwrap();
/// let transform = Transform::from_edges([[2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
/// ops::warp_affine(image, &transform.matrix(), WarpOptions::new(Size { width: 1, height: 1 }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Transform<const ROWS: usize = 2>(pub(super) [[f32; 3]; ROWS]);

impl<const ROWS: usize> Transform<ROWS> {
    /// From the rows that give the frame's point from the sample's (x, y, 1), as [`Point`]s count.
    pub fn from_edges(rows: [[f32; 3]; ROWS]) -> Self {
        const { assert!(ROWS == 2 || ROWS == 3, "a transform has two rows or three") };
        Self(rows)
    }

    /// The same from rows that count from the pixels' centres, as OpenCV's and the warps' do.
    pub fn from_centres(rows: [[f32; 3]; ROWS]) -> Self {
        Self::from_edges(rows).shifted(0.5)
    }

    /// The rows that give the frame's point from the sample's (x, y, 1), as [`Point`]s count.
    pub fn matrix(&self) -> EdgeMatrix<ROWS> {
        EdgeMatrix(self.0)
    }

    /// The rows that count from the pixels' centres.
    pub fn centre_matrix(&self) -> [[f32; 3]; ROWS] {
        self.shifted(-0.5).0
    }

    /// Where a point of the sample lies on the frame.
    pub fn point_to_frame(&self, point: Point) -> Point {
        let sums = self.0.map(|[a, b, c]| a * point.x + b * point.y + c);
        let divisor = sums.get(2).unwrap_or(&1.0);
        Point { x: sums[0] / divisor, y: sums[1] / divisor }
    }

    /// The upright box around where a box of the sample lies on the frame. What lay in the padding
    /// is not clipped.
    pub fn rect_to_frame(&self, rect: Rect) -> Rect {
        let [first, others @ ..] = rect.corners().map(|corner| self.point_to_frame(corner));
        let start = Rect { left: first.x, top: first.y, right: first.x, bottom: first.y };
        others.iter().fold(start, |around, corner| Rect {
            left: around.left.min(corner.x),
            top: around.top.min(corner.y),
            right: around.right.max(corner.x),
            bottom: around.bottom.max(corner.y),
        })
    }

    /// For coordinates that are larger by `by`, in both images.
    fn shifted(&self, by: f64) -> Self {
        let rows = self.0.map(|row| row.map(f64::from)).map(|[a, b, c]| [a, b, c - by * (a + b)]);
        let last = rows.get(2).unwrap_or(&[0.0, 0.0, 1.0]);
        let entry = |row: usize, i: usize| rows[row][i] + if row < 2 { by * last[i] } else { 0.0 };
        Self(std::array::from_fn(|row| std::array::from_fn(|i| entry(row, i) as f32)))
    }

    pub(super) fn rows_of(transforms: &[Self]) -> &[[[f32; 3]; ROWS]] {
        // SAFETY: the type is transparent.
        unsafe { std::slice::from_raw_parts(transforms.as_ptr().cast(), transforms.len()) }
    }

    pub(super) fn rows_of_mut(transforms: &mut [Self]) -> &mut [[[f32; 3]; ROWS]] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(transforms.as_mut_ptr().cast(), transforms.len()) }
    }
}

/// A [`Transform`]'s rows. They read as an array, but the warps do not take them for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeMatrix<const ROWS: usize>([[f32; 3]; ROWS]);

impl<const ROWS: usize> Deref for EdgeMatrix<ROWS> {
    type Target = [[f32; 3]; ROWS];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const ROWS: usize> PartialEq<[[f32; 3]; ROWS]> for EdgeMatrix<ROWS> {
    fn eq(&self, rows: &[[f32; 3]; ROWS]) -> bool {
        self.0 == *rows
    }
}
