load("//tools:python_rules.bzl", "tenon_py_test")
load("//tools/cc:rules.bzl", "tenon_cc_binary")

tenon_cc_binary(
    name = "digest",
    srcs = ["digest.cc"],
    visibility = ["//tests/platforms:__pkg__"],
    deps = [
        "//core/check",
        "//core/formats",
        "//core/runtime",
        "//tests/fuzz:operator_text",
    ],
)

tenon_cc_binary(
    name = "write_cases",
    srcs = ["write_cases.cc"],
    visibility = ["//tests/platforms:__pkg__"],
    deps = ["//tests/fuzz:drawn_use"],
)

filegroup(
    name = "runs",
    srcs = [
        "digest.cc",
        "runs.py",
    ],
    visibility = ["//tests/platforms:__pkg__"],
)

# The stage aarch64 of .ci/full runs the second, with the path of that CPU's build of :digest.
[
    tenon_py_test(
        name = name + "_test",
        timeout = "eternal",
        srcs = ["same_bits_test.py"],
        args = [
            "-k",
            name,
        ],
        data = [
            ":digest",
            ":runs",
            ":write_cases",
            "//tests/models:zoo",
        ],
        tags = tags + ["unsanitized"],
        target_compatible_with = ["@platforms//cpu:x86_64"],
    )
    for name, tags in [
        ("avx2", []),
        (
            "aarch64",
            ["manual"],
        ),
    ]
]
