filegroup(
    name = "sources",
    srcs = glob([
        "**/*.rs",
        "**/Cargo.toml",
    ]) + [
        "//:Cargo.lock",
        "//:Cargo.toml",
    ],
    visibility = ["//tests:__subpackages__"],
)
