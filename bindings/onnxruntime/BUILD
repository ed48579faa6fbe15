filegroup(
    name = "sources",
    srcs = glob(["src/*.rs"]) + [
        "Cargo.toml",
        "link.sh",
    ],
    visibility = ["//bindings/rust:__pkg__"],
)
