//! Prints the Rust declarations of a C header: `generate-bindings HEADER [CLANG_FLAG]...`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let header = arguments.next().ok_or("usage: generate-bindings HEADER [CLANG_FLAG]...")?;
    let bindings = bindgen::builder()
        .header(header)
        .clang_args(arguments)
        .detect_include_paths(false)
        .allowlist_item("(tenon|TENON)_.*")
        .rust_target("1.88".parse()?)
        .rust_edition(bindgen::RustEdition::Edition2024)
        .use_core()
        .derive_default(true)
        .generate_comments(false)
        // They would tie the committed file to one pointer width.
        .layout_tests(false)
        .generate()?;
    print!("{}", type_enumerators(&bindings.to_string()));
    Ok(())
}

/// C99 cannot fix an enum's width, so the headers put a typedef before each anonymous enum. This
/// gives the enumerators that type, so that Rust can pass and match them without casts.
fn type_enumerators(bindings: &str) -> String {
    let mut typed = String::new();
    let mut typedef = "";
    for line in bindings.lines().filter(|line| !line.starts_with("pub type _bindgen_ty_")) {
        if let Some((name, _)) = line.strip_prefix("pub type ").and_then(|l| l.split_once(' ')) {
            typedef = name;
        }
        match line.split_once(": _bindgen_ty_").zip(line.split_once(" = ")) {
            Some(((name, _), (_, value))) => typed += &format!("{name}: {typedef} = {value}"),
            None => typed += line,
        }
        typed.push('\n');
    }
    typed
}
