load("//tools/cc:rules.bzl", "tenon_cc_binary", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "operator_text",
    srcs = ["operator_text.cc"],
    hdrs = ["operator_text.h"],
    visibility = ["//tests/bits:__pkg__"],
    deps = ["//core/ops"],
)

tenon_test_library(
    name = "drawn_use",
    srcs = ["drawn_use.cc"],
    hdrs = ["drawn_use.h"],
    visibility = ["//tests/bits:__pkg__"],
    deps = [
        ":operator_text",
        "//tests/core/check:cases",
        "//tests/core/graph:test_graph",
    ],
)

tenon_test_library(
    name = "targets",
    srcs = [
        "cache_target.cc",
        "model_target.cc",
        "operator_target.cc",
    ],
    hdrs = [
        "extremes.h",
        "targets.h",
    ],
    deps = [
        ":operator_text",
        "//core/formats",
        "//core/report",
        "//core/runtime",
        "//tests/core/graph:test_graph",
    ],
)

[
    tenon_cc_binary(
        name = name,
        srcs = [name + "_fuzzer.cc"],
        linkopts = ["-fsanitize=fuzzer"],
        target_compatible_with = select({
            "//tools/toolchains:asan": [],
            "//conditions:default": ["//tools/toolchains:incompatible"],
        }),
        deps = [
            ":targets",
            "@tenon_protozero//:protozero",
        ],
    )
    for name in [
        "cache",
        "model",
        "operator",
        "tflite",
    ]
]

tenon_cc_binary(
    name = "write_seeds",
    srcs = ["write_seeds.cc"],
    deps = [
        ":drawn_use",
        ":targets",
    ],
)

tenon_cc_test(
    name = "findings_test",
    srcs = ["findings_test.cc"],
    deps = [
        ":targets",
        "//tests/core/onnx:writer",
    ],
)
