load("//tools:python_rules.bzl", "tenon_py_test")

filegroup(
    name = "exporter",
    testonly = True,
    srcs = glob(["architectures/*.py"]) + [
        "export_architecture.py",
        "export_optimum.py",
        "export_transformer.py",
        "genai_builder.sh",
        "python.sh",
        "seed_language_model.py",
    ],
    visibility = ["//tests/models:__pkg__"],
)

# Manual, because it installs PyTorch.
tenon_py_test(
    name = "export_test",
    timeout = "eternal",
    srcs = [
        "export_test.py",
        "transformers_test.py",
    ],
    data = [
        "export.py",
        "whisper_in_f64.py",
        "//tests/models:zoo",
    ],
    tags = ["manual"],
)

tenon_py_test(
    name = "decoding_test",
    timeout = "eternal",
    srcs = ["decoding_test.py"],
    data = [
        "//tests/models:zoo",
        "//tests/rust:cargo",
    ],
    tags = ["manual"],
)

tenon_py_test(
    name = "language_test",
    timeout = "eternal",
    srcs = ["language_test.py"],
    data = [
        "//tests/models:zoo",
        "//tests/rust:cargo",
    ],
    tags = ["manual"],
)

tenon_py_test(
    name = "resize_test",
    timeout = "eternal",
    srcs = ["resize_test.py"],
    data = [
        "python.sh",
        "resize.py",
        "//tests/peers:frames",
    ],
    tags = ["manual"],
)
