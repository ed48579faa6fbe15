use tenon::ops::{
    self, Border, Connectivity, Contours, Detection, FilterOptions, ImageFormat, MorphologyOptions,
    Point, Rect, Size, StructuringElement, Suppression, ThresholdOptions,
};
use tenon::{DType, ErrorKind, Result, View};

use crate::assert_error;

fn points(pairs: &[(f32, f32)]) -> Vec<Point> {
    pairs.iter().map(|&(x, y)| Point { x, y }).collect()
}

#[test]
fn scores_become_a_box() -> Result<()> {
    let mut scores = [0f32; 5 * 6];
    scores[2 * 6 + 2..][..2].copy_from_slice(&[0.5, 1.0]);
    let scores = View::new(&scores, [1, 1, 5, 6])?;
    let mask = ops::threshold(scores, ThresholdOptions::above(0.25).format(ImageFormat::Nchw))?;
    let options = MorphologyOptions::new().format(ImageFormat::Nchw);
    let grown = ops::dilate(&mask, options.clone())?;
    assert_eq!(ops::erode(&grown, options)?.as_bytes(), mask.as_bytes());

    let [part] = ops::connected_components(&grown, Some(scores), Connectivity::Eight)?[..] else {
        panic!("expected one part")
    };
    assert_eq!(part.bounds, Rect { left: 1.0, top: 1.0, right: 5.0, bottom: 4.0 });
    assert_eq!((part.area, part.centroid, part.mean), (12, Point { x: 3.0, y: 2.5 }, Some(0.125)));
    let contour = ops::find_contours(&grown, Contours::Components)?.remove(0);
    let corners = points(&[(1.5, 1.5), (4.5, 1.5), (4.5, 3.5), (1.5, 3.5)]);
    assert_eq!(ops::convex_hull(&contour.points)?, corners);
    assert_eq!(ops::min_area_rect(&contour.points)?.corners()[..], corners);
    Ok(())
}

#[test]
fn a_cross_has_four_parts_and_a_hole() -> Result<()> {
    let dot = View::new(&[0u8, 0, 0, 0, 9, 0, 0, 0, 0], [1, 3, 3, 1])?;
    let three = MorphologyOptions::new().kernel(Size { width: 3, height: 3 });
    let mut cross = ops::dilate(dot, three.element(StructuringElement::Cross))?;
    cross.as_mut_slice::<u8>()?[4] = 0;
    let (labels, parts) = ops::label_components(&cross, Connectivity::Four)?;
    assert_eq!((labels.as_slice::<i32>()?, parts.len()), (&[0, 1, 0, 2, 0, 3, 0, 4, 0][..], 4));
    let holes =
        Vec::from_iter(ops::find_contours(&cross, Contours::All)?.iter().map(|c| c.is_hole));
    assert_eq!(holes, [false, true]);
    Ok(())
}

#[test]
fn nothing_gives_nothing_or_an_error() -> Result<()> {
    let blank = View::new(&[false; 6], [1, 2, 3, 1])?;
    assert!(ops::connected_components(blank, None, Connectivity::Eight)?.is_empty());
    assert!(ops::find_contours(blank, Contours::All)?.is_empty());
    assert!(ops::convex_hull(&[])?.is_empty());
    assert!(ops::non_max_suppression(&[], Suppression::WithinClasses(0.5))?.is_empty());
    assert_error(ops::min_area_rect(&[]), ErrorKind::Invalid, &["no points"]);
    let line = points(&[(0.0, 0.0), (1.0, 1.0), (2.0, 2.0)]);
    assert_error(ops::fit_affine(&line, &line), ErrorKind::Invalid, &["lie on a line"]);
    assert_error(ops::fit_perspective(&line, &line), ErrorKind::Invalid, &["at least 4"]);
    assert_error(ops::fit_similarity(&line, &line[1..]), ErrorKind::Invalid, &["[1, 2, 2]"]);
    Ok(())
}

#[test]
fn boxes_suppress_within_or_across_classes() -> Result<()> {
    let found = |left: f32, score, class| Detection {
        rect: Rect { left, top: 0.0, right: left + 10.0, bottom: 10.0 },
        score,
        class,
    };
    let all = [found(0.0, 0.6, 7), found(1.0, 0.9, 7), found(2.0, 0.7, 3), found(50.0, 0.8, 7)];
    assert_eq!(ops::non_max_suppression(&all, Suppression::WithinClasses(0.5))?, [1, 3, 2]);
    assert_eq!(ops::non_max_suppression(&all, Suppression::AcrossClasses(0.5))?, [1, 3]);
    assert_error(
        ops::non_max_suppression(&all, Suppression::AcrossClasses(50.0)),
        ErrorKind::Invalid,
        &["0 to 1"],
    );
    Ok(())
}

#[test]
fn a_separable_filter_takes_a_derivative() -> Result<()> {
    let options = FilterOptions::new(&[-1.0, 0.0, 1.0], &[2.0]).border(Border::Replicate);
    let slopes =
        ops::separable_filter(View::new(&[9u8, 5, 6], [1, 1, 3, 1])?, options.dtype(DType::F32))?;
    assert_eq!(slopes.as_slice::<f32>()?, [-8.0, -6.0, 2.0]);
    Ok(())
}
