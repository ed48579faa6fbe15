load("//tools/cc:rules.bzl", "tenon_cc_binary", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "targets",
    srcs = [
        "cache_target.cc",
        "model_target.cc",
        "operator_target.cc",
        "operator_text.cc",
    ],
    hdrs = [
        "extremes.h",
        "operator_text.h",
        "targets.h",
    ],
    deps = [
        "//core/formats/onnx",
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
    ]
]

tenon_cc_binary(
    name = "write_seeds",
    srcs = ["write_seeds.cc"],
    deps = [
        ":targets",
        "//tests/core/check:cases",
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
