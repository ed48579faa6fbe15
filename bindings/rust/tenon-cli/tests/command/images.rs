//! `tenon op` on pictures, with operands written on the command line.

use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, RgbImage};

use crate::{Scratch, assert_holds, onnx};

impl Scratch {
    fn save(&self, name: &str, picture: impl Into<DynamicImage>) {
        picture.into().save(self.0.path().join(name)).unwrap();
    }

    /// Runs the operator on its vector kernel, and decodes the PNG that it writes.
    #[track_caller]
    fn png_of(&self, line: &str) -> DynamicImage {
        self.prints(&format!("op {line} --output out.PNG"), &["algorithm simd."]);
        image::load_from_memory_with_format(&self.read("out.PNG"), image::ImageFormat::Png).unwrap()
    }
}

fn gray(width: u32, codes: &[u8]) -> DynamicImage {
    GrayImage::from_raw(width, codes.len() as u32 / width, codes.into()).unwrap().into()
}

#[test]
fn image_operators_go_from_picture_to_picture() {
    let scratch = Scratch::new();
    scratch.save("a.png", gray(4, &[0, 40, 80, 120, 8, 48, 88, 128]));
    let halved = gray(2, &[24, 104]);
    for (line, expected) in [
        ("Resize a.png sizes=1,2 --attr axes=1,2 --attr mode=area", halved.clone()),
        ("Resize a.png scales=1,0.5,0.5,1 --attr mode=linear", halved),
        ("Flip a.png", gray(4, &[120, 80, 40, 0, 128, 88, 48, 8])),
        ("QuarterTurn a.png", gray(2, &[8, 0, 48, 40, 88, 80, 128, 120])),
        ("GaussianBlur a.png --attr kernel_shape=3", gray(4, &[24, 44, 84, 104, 24, 44, 84, 104])),
        ("WarpAffine a.png [[[1.0,0,0.5],[0,1,1]]] --attr size=1,3", gray(3, &[28, 68, 108])),
    ] {
        assert_eq!(scratch.png_of(line), expected, "{line}");
    }
    scratch.save("red.png", RgbImage::from_pixel(1, 1, Rgb([255, 0, 0])));
    let converted = scratch.png_of("ConvertColor red.png --attr from=rgb --attr to=gray");
    assert_eq!(converted, gray(1, &[76]));
}

#[test]
fn sixteen_bits_survive_and_other_dtypes_are_refused() {
    let scratch = Scratch::new();
    let deep = |codes: [u16; 2]| ImageBuffer::<Luma<u16>, _>::from_raw(2, 1, codes.to_vec());
    scratch.save("deep.png", deep([258, 65000]).unwrap());
    scratch.exits(0, "op Flip deep.png --output out.png");
    let flipped = scratch.read("out.png");
    assert_eq!(image::load_from_memory(&flipped).unwrap(), deep([65000, 258]).unwrap().into());
    scratch.fails("op Cast deep.png --attr to=f32 --output out.png", &["u8 or u16", "f32"]);
    assert_eq!(scratch.read("out.png"), flipped);
}

#[test]
fn sixteen_bits_reach_a_model() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().input("x", onnx::F32, &[1, 1, 1, 3]);
    scratch.write("m.onnx", graph.node("Identity", &["x"], "y").output("y").encode());
    let codes = [0u16, 100, 120];
    scratch.save("deep.png", ImageBuffer::<Luma<u16>, _>::from_raw(3, 1, codes.to_vec()).unwrap());
    scratch.exits(0, "run m.onnx --input deep.png --output-dir .");
    assert_eq!(scratch.read_npy::<f32>("y.npy").1, codes.map(|code| f32::from(code) / 65535.0));

    let graph = onnx::Graph::default().input("x", onnx::F32, &[1, 3, 224, 224]);
    scratch.write("m.onnx", graph.node("Identity", &["x"], "y").output("y").encode());
    for code in [100u16, 40000] {
        scratch.save("deep.png", ImageBuffer::from_pixel(8, 8, Luma([code])));
        scratch.exits(0, "run m.onnx --input deep.png --preset imagenet --output-dir .");
        let red = scratch.read_npy::<f32>("y.npy").1[0];
        assert!((red - (f32::from(code) / 65535.0 - 0.485) / 0.229).abs() < 1e-5, "{code}: {red}");
    }
}

#[test]
fn the_letterbox_preset_takes_the_inputs_size_and_order() {
    let scratch = Scratch::new();
    scratch.save("wide.png", ImageBuffer::from_pixel(8, 4, Luma([255u8])));
    for (shape, planes, row) in [([1, 3, 4, 4], 3, 4), ([1, 4, 4, 3], 1, 12)] {
        let graph = onnx::Graph::default().input("x", onnx::F32, &shape);
        scratch.write("m.onnx", graph.node("Identity", &["x"], "y").output("y").encode());
        scratch.exits(0, "run m.onnx --input wide.png --preset letterbox --output-dir .");
        let codes = scratch.read_npy::<f32>("y.npy").1.into_iter().map(|y| (255.0 * y).round());
        let plane = [114.0, 255.0, 255.0, 114.0].map(|code| vec![code; row]).concat();
        assert_eq!(Vec::from_iter(codes), plane.repeat(planes));
    }
}

#[test]
fn literals_have_a_shape_and_a_dtype() {
    let scratch = Scratch::new();
    scratch.exits(0, "op Identity 5 --output y.npy");
    assert_eq!(scratch.read_npy("y.npy"), (vec![], vec![5i64]));
    scratch.exits(0, "op Identity [[1,-2.5]] --output y.npy");
    assert_eq!(scratch.read_npy("y.npy"), (vec![1, 2], vec![1f32, -2.5]));
    scratch.exits(0, "op Identity u8:0,255 --output y.npy");
    assert_eq!(scratch.read_npy("y.npy"), (vec![2], vec![0u8, 255]));
    scratch.prints("op Clip x.npy max=f32:2", &["1.0 -2.0 2.0 2.0"]);
    scratch.prints("op Clip min=0.0 3.0 input=x.npy", &["1.0 0.0 3.0 3.0"]);

    // A file of that name wins.
    for name in ["5", "input=5"] {
        scratch.write(name, scratch.read("x.npy"));
        scratch.prints(&format!("op Identity {name}"), &["1.0 -2.0 3.0 4.0"]);
    }
    scratch.fails("op Identity 6.npy", &["cannot read 6.npy"]);
}

#[test]
fn a_bad_operand_is_bad_usage() {
    let scratch = Scratch::new();
    for (line, words) in [
        ("op Identity [[1,2],[3]]", &["expected a list of 2, got [3]"][..]),
        ("op Identity [1,2", &["neither a file nor numbers"]),
        ("op Identity u8:256", &["u8 cannot hold"]),
        ("op Identity u64:-1", &["u64 cannot hold"]),
        ("op Identity i32:1.5", &["i32 cannot hold"]),
        ("op Resize x.npy size=1,2", &["\"size\"", "\"sizes\""]),
        ("op Clip x.npy 0.0 min=1.0", &["\"min\" is given twice"]),
    ] {
        assert_holds(&scratch.exits(2, line).stderr, words);
    }
}
