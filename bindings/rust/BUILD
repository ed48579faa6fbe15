filegroup(
    name = "sources",
    srcs = glob([
        "**/*.rs",
        "**/Cargo.toml",
    ]) + [
        "//:Cargo.lock",
        "//:Cargo.toml",
        "//bindings/onnxruntime:sources",
    ],
    visibility = ["//tests:__subpackages__"],
)
