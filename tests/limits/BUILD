load("//tools:python_rules.bzl", "tenon_py_test")
load("//tools/cc:rules.bzl", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "long_models",
    srcs = ["long_models.cc"],
    hdrs = ["long_models.h"],
    visibility = ["//tests/bench:__pkg__"],
    deps = [
        "//core/formats",
        "//core/runtime",
        "//tests/core/onnx:writer",
    ],
)

# Under qemu the caps would be the emulator's.
tenon_cc_test(
    name = "capped_test",
    srcs = [
        "capped.h",
        "growth_test.cc",
        "refusal_test.cc",
    ],
    tags = ["unemulated"],
    deps = [":long_models"],
)

tenon_cc_test(
    name = "soak_test",
    srcs = ["soak_test.cc"],
    tags = [
        "threaded",
        "unemulated",
    ],
    deps = [
        "//core/runtime",
        "//tests/core/graph:test_graph",
    ],
)

# Needs 10 GB of memory.
tenon_cc_test(
    name = "large_test",
    timeout = "eternal",
    srcs = ["large_test.cc"],
    tags = [
        "exclusive",
        "manual",
    ],
    deps = [
        "//core/formats",
        "//core/runtime",
        "//tests/core/onnx:writer",
    ],
)

tenon_py_test(
    name = "allocator_test",
    timeout = "long",
    srcs = ["allocator_test.py"],
    data = ["//tests/onnx:modules"],
)
