use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::{Scratch, assert_holds, bytes, npy, onnx};

#[test]
fn every_spelling_of_a_tensor_gives_the_same_output() {
    let scratch = Scratch::new();
    let rows = [1f32, -2.0, 3.0, 4.0, 5.0, 6.0];
    let columns = [1f32, 3.0, 5.0, -2.0, 4.0, 6.0];
    let files = [
        npy(2, "<f4", "False", "3, 2", &bytes(&rows, f32::to_le_bytes)),
        npy(3, ">f4", "False", "3, 2", &bytes(&rows, f32::to_be_bytes)),
        npy(1, "<f4", "True", "3, 2", &bytes(&columns, f32::to_le_bytes)),
        npy(1, ">f8", "True", "3, 2", &bytes(&columns.map(f64::from), f64::to_be_bytes)),
        onnx::tensor("x", &[3, 2], &rows),
    ];
    for (index, file) in files.iter().enumerate() {
        scratch.write("a=b.dat", file);
        let run =
            scratch.exits(0, &format!("run relu.onnx --input x=a=b.dat --output-dir {index}"));
        assert_eq!(run.stderr.contains("from f64 to f32"), index == 3);
        let expected = (vec![3, 2], vec![1f32, 0.0, 3.0, 4.0, 5.0, 6.0]);
        assert_eq!(scratch.read_npy(&format!("{index}/y.npy")), expected);
    }
}

#[test]
fn output_names_become_distinct_file_names() {
    let scratch = Scratch::new();
    let mut graph = onnx::Graph::default().input("x", onnx::F32, &[2, 2]);
    for (op, name) in [("Neg", "a/b"), ("Abs", "a_b"), ("Relu", "a:b")] {
        graph = graph.node(op, &["x"], name).output(name);
    }
    scratch.write("m.onnx", graph.encode());
    scratch.exits(0, "run m.onnx --input x=x.npy --output-dir out/deep");
    let head = |name| scratch.read_npy::<f32>(&format!("out/deep/{name}.npy")).1[..2].to_vec();
    assert_eq!(["a_b", "a_b_2", "a_b_3"].map(head), [[1.0, 2.0], [-1.0, 2.0], [1.0, 0.0]]);
}

#[test]
fn an_image_is_known_by_its_content_and_turned_upright() {
    let scratch = Scratch::new();
    // One TIFF entry: the orientation is 6, a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = PngEncoder::new(&mut file);
    encoder.set_exif_metadata(exif.into()).unwrap();
    encoder.write_image(&[0, 51, 102, 153, 204, 255], 3, 2, ExtendedColorType::L8).unwrap();
    scratch.write("png.jpg", file);

    scratch.exits(0, "op Identity png.jpg --output upright.png");
    scratch.exits(0, "op Identity upright.png --output y.npy");
    assert_eq!(scratch.read_npy("y.npy"), (vec![1, 3, 2, 1], vec![153u8, 0, 204, 51, 255, 102]));

    let graph =
        onnx::Graph::default().input("x", onnx::F32, &[1, 3, 3, 2]).node("Relu", &["x"], "y");
    scratch.write("m.onnx", graph.output("y").encode());
    scratch.prints("run m.onnx --input png.jpg", &["1x3x3x2", "0.6 0.0 0.8 0.2 1.0 0.4"]);
}

#[test]
fn a_jpeg_is_cropped_normalised_and_classified() {
    let scratch = Scratch::new();
    let graph = onnx::Graph::default().input("x", onnx::F32, &[1, 3, 224, 224]);
    scratch.write("m.onnx", graph.node("GlobalAveragePool", &["x"], "y").output("y").encode());
    // Green in the middle, and red on the sides that the crop drops.
    let colour = |x| if (96..224).contains(&x) { [0, 255, 0] } else { [255, 0, 0] };
    let pixels: Vec<u8> = (0..320 * 96).flat_map(|i| colour(i % 320)).collect();
    let mut file = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.write_image(&pixels, 320, 96, ExtendedColorType::Rgb8).unwrap();
    scratch.write("a.jpg", &file);

    let run = "run m.onnx --input x=a.jpg --preset imagenet --output-dir . --top 2 --labels names";
    for labels in [
        "red\nleaf green\nblue",
        "red\rleaf green\rblue\r",
        "\u{feff}red\r\nleaf green\r\nblue\r\n\r\n",
    ] {
        scratch.write("names", labels);
        let stdout = scratch.exits(0, run).stdout;
        let [_, first, second] = *stdout.lines().collect::<Vec<_>>() else { panic!("{stdout}") };
        assert_holds(first, &["97.", "1  leaf green"]);
        assert_holds(second, &["2  blue"]);
    }
    let means = scratch.read_npy::<f32>("y.npy").1;
    let expected = [-0.485 / 0.229, (1.0 - 0.456) / 0.224, -0.406 / 0.225];
    // JPEG may move a colour by a code or two, of 0.018 each.
    assert!(means.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.04), "{means:?}");

    scratch.write("names", "background\nred\ngreen\nblue\n");
    scratch.fails(run, &["expected 3 labels", "got 4"]);

    let thumbnail = [0xFF, 0xE1, 0, 6, 0xFF, 0xD8, 0xFF, 0xD9];
    scratch.write("a.jpg", [&file[..2], &thumbnail, &file[2..file.len() - 100]].concat());
    scratch.fails(run, &["a.jpg", "cut off"]);
}

#[test]
fn paths_may_have_spaces_and_accents() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.0.path().join("mes modèles")).unwrap();
    scratch.write("mes modèles/réseau 1.onnx", scratch.read("relu.onnx"));
    scratch.write("mes modèles/entrée 1.npy", scratch.read("x.npy"));
    let arguments = [
        "mes modèles/réseau 1.onnx",
        "--input=x=mes modèles/entrée 1.npy",
        "--output-dir=ö ut/ß",
        "--dump=dump é",
        "--cache=mes modèles/mémo 1",
    ];
    let output = scratch.command("run").args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let expected = (vec![2, 2], vec![1f32, 0.0, 3.0, 4.0]);
    assert_eq!(scratch.read_npy("ö ut/ß/y.npy"), expected);
    assert_eq!(scratch.read_npy("dump é/00000_y.npy"), expected);
}
