use crate::Scratch;

fn with_operands() -> Scratch {
    let scratch = Scratch::new();
    scratch.write_floats("image.npy", "1, 1, 2, 4", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    scratch.write_floats("w.npy", "1, 1, 2, 2", &[1.0; 4]);
    scratch
}

#[test]
fn op_takes_attributes_and_packs_weights() {
    let scratch = with_operands();
    let line = "op Conv --attr strides=1,2 image.npy w.npy --output y.npy --backend xnnpack";
    scratch.prints(line, &["1x1x1x2", "algorithm xnnpack.conv"]);
    assert_eq!(scratch.read_npy("y.npy"), (vec![1, 1, 1, 2], vec![14f32, 22.0]));

    scratch.exits(0, "op Cast --attr to=i8 x.npy --output y.npy");
    assert_eq!(scratch.read_npy("y.npy"), (vec![2, 2], vec![1i8, -2, 3, 4]));
    // The empty argument leaves the lower bound out.
    scratch.write_floats("two.npy", "", &[2.0]);
    scratch.prints("op Clip x.npy  two.npy", &["1.0 -2.0 2.0 2.0"]);
    scratch.fails("op Conv --attr stride=2 image.npy w.npy", &["stride", "strides", "dilations"]);
    scratch.fails("op Convolve image.npy", &["Convolve"]);
}

#[test]
fn op_lists_checks_tunes_and_times() {
    let scratch = with_operands();
    let conv = |options| format!("op Conv image.npy w.npy {options}");
    scratch.prints(&conv("--algorithms"), &["xnnpack.conv", "REPRODUCIBLE | NAIVE", "workspace"]);
    scratch.prints(&conv("--algorithm xnnpack.conv --check"), &["xnnpack.conv agrees with naive"]);
    scratch.prints(&conv("--tune --cache tuned"), &["algorithm"]);
    assert!(!scratch.read("tuned").is_empty());
    let report = scratch.json(&conv("--bench --runs 2 --json --backend naive"));
    assert!(report["median_ms"].is_f64() && report["algorithm"] == "naive", "{report}");
    assert_eq!(scratch.json("op NonZero x.npy --bench --runs 2 --json")["runs"], 2);
}

#[test]
fn ops_lists_and_describes() {
    let scratch = Scratch::new();
    scratch.prints("ops", &["Conv", "Remap", "naive"]);
    scratch.prints("ops Remap", &["interpolation", "linear", "reflect_101", "naive"]);
    scratch.fails("ops Convolve", &["Convolve"]);
}
