exports_files([
    "bazel",
    "cache_dir.sh",
    "cargo",
    "python",
])

filegroup(
    name = "python_environment",
    srcs = [
        "cache_dir.sh",
        "requirements/decoders.txt",
        "requirements/genai_builder.txt",
        "requirements/onnx_cases.txt",
        "requirements/rapidocr.txt",
        "requirements/sherpa.txt",
        "requirements/test.txt",
        "//:pyproject.toml",
    ],
    visibility = ["//tests:__subpackages__"],
)
