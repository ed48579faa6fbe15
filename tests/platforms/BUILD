load("//tools:python_rules.bzl", "tenon_py_test")

filegroup(
    name = "cross",
    testonly = True,
    srcs = [
        "cross.py",
        "//tests/models:zoo",
        "//tests/packages:outside",
    ],
    visibility = ["//tests/bench:__pkg__"],
)

# Stages of .ci/full. Each builds the working tree for its target, which Bazel cannot see.
[
    tenon_py_test(
        name = name + "_test",
        timeout = "eternal",
        srcs = ["platform_test.py"],
        args = [
            "-k",
            name,
        ],
        data = [
            ":cross",
            "//capi/examples:classify",
            "//tests/bits:digest",
            "//tests/bits:runs",
            "//tests/bits:write_cases",
            "@tenon_abseil//:licences",
        ],
        tags = [
            "external",
            "manual",
        ],
    )
    for name in [
        "glibc",
        "macos",
        "musl",
        "wasm",
        "windows",
    ]
]
