exports_files([
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE",
    "docs/adding-an-operator.md",
    "docs/operators.md",
    "docs/tflite.md",
    "pyproject.toml",
])

filegroup(
    name = "manual",
    srcs = glob(["docs/*"]) + [
        "CHANGELOG.md",
        "README.md",
    ],
    visibility = ["//tests/docs:__pkg__"],
)

# What a build from another folder reads, beside the library's sources.
filegroup(
    name = "build_files",
    srcs = [
        ".bazelrc",
        "WORKSPACE",
        "//third_party:build_files",
        "//tools:bazel",
        "//tools/cc:build_files",
        "//tools/toolchains:build_files",
    ],
    visibility = ["//tests:__subpackages__"],
)
