//! Renames the third-party libraries, so that a program can link its own copies beside Tenon's.

use std::collections::BTreeSet;
use std::fs;

use crate::Result;
use crate::sources::Sources;

/// Abseil's is the inline namespace of its release.
const NAMESPACES: [&str; 4] = ["hwy", "lts_20240722", "protozero", "xnnpack"];
/// The global names that lack their library's prefix.
const STRAYS: [&str; 17] = [
    "AbslInternalGetFileMappingHint",
    "copy_bias",
    "create_average_pooling2d_nhwc",
    "create_batch_matrix_multiply_nc",
    "create_deconvolution2d_nhwc_qs8_qc8w",
    "create_depth_to_space_nchw2nhwc",
    "create_fully_connected_nc_f32",
    "create_resize_bilinear2d_nchw",
    "murmur_hash3",
    "pack_qs8_conv_kgo_w",
    "pack_qs8_deconv_goki_w",
    "pack_weights_and_biases",
    "pthreadpool",
    "reshape_depth_to_space_nchw2nhwc",
    "run_constant_pad_nd",
    "run_transpose_nd",
    "setup_depth_to_space_nchw2nhwc",
];
const C_PREFIXES: [&str; 2] = ["pthreadpool_", "xnn_"];

/// The C names in the sources that are compiled.
#[derive(Default)]
pub struct Names {
    all: BTreeSet<String>,
    /// The microkernels that XNNPACK's configurations name, and those that are defined.
    wanted: BTreeSet<String>,
    defined: BTreeSet<String>,
}

impl Names {
    pub fn scan<'a>(sources: &Sources, paths: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut names = Self::default();
        for path in paths.filter(|path| path.contains("xnnpack/")) {
            let file = sources.locate(path);
            let text = fs::read_to_string(&file).map_err(|error| format!("{file:?}: {error}"))?;
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            for word in words.filter(|word| C_PREFIXES.iter().any(|p| word.starts_with(p))) {
                names.all.insert(word.into());
                if word.contains("_ukernel_") && !word.ends_with("_fn") {
                    let is_config = path.contains("/configs/");
                    if is_config { &mut names.wanted } else { &mut names.defined }
                        .insert(word.into());
                }
            }
        }
        Ok(names)
    }

    /// A header that comes ahead of every unit.
    pub fn renaming_header(&self) -> String {
        let names = NAMESPACES.into_iter().chain(STRAYS).chain(self.all.iter().map(String::as_str));
        names.map(|name| format!("#define {name} tenon_own_{name}\n")).collect()
    }

    /// XNNPACK's configurations also name kernels that no operator of Tenon's can reach, as Bazel's
    /// link proves. Only a linker that drops unused code first would do without their symbols.
    pub fn unreachable_kernels(&self) -> String {
        let names = self.wanted.difference(&self.defined);
        names.map(|name| format!("const char {name} = 0;\n")).collect()
    }
}
