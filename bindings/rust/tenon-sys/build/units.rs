//! Translation units: several sources at once, which parse the headers that they share only once.

use std::fmt::Write;

/// Units that are compiled with the same flags.
pub struct Group {
    pub cpus: &'static [&'static str],
    pub is_cxx: bool,
    pub flags: &'static [&'static str],
    pub gcc_flags: &'static [&'static str],
    pub units: &'static [(Kind, &'static [&'static str])],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    /// Highway reads it once for each instruction set.
    Vectors,
    /// The same, with AVX-512 among them.
    WideVectors,
}

/// The text of the unit whose own file is `name`.
pub fn text(name: &str, kind: Kind, sources: &[&str]) -> String {
    // Each source points this at itself.
    let claim = format!("#undef HWY_TARGET_INCLUDE\n#define HWY_TARGET_INCLUDE \"{name}\"\n");
    let mut text = String::new();
    if kind == Kind::WideVectors {
        text += "#include \"core/kernels/simd/common/wide_targets.h\"\n";
    }
    if kind != Kind::Plain {
        text += &claim;
        text += "#include \"hwy/foreach_target.h\"\n";
    }
    for source in sources {
        let _ = writeln!(text, "#include \"{source}\"");
    }
    if kind != Kind::Plain {
        text += &claim;
    }
    text
}
