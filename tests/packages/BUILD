load("//tools:python_rules.bzl", "tenon_py_test")
load("//tools/cc:rules.bzl", "tenon_cc_library")
load(":archives.bzl", "archives")

filegroup(
    name = "outside",
    srcs = glob([
        "crates/*",
        "workspace/*",
    ]) + ["outside.py"],
    visibility = ["//tests:__subpackages__"],
)

# The tests copy the working tree, so these stand for all of it that they build.
SOURCES = glob([
    "c/*",
    "plugin/*",
]) + [
    "own_libraries.py",
    ":outside",
    ":own_archives",
    "//:build_files",
    "//bindings/rust:sources",
    "//capi/release",
]

# Stages of .ci/full. Some build the library again, which takes minutes.
[
    tenon_py_test(
        name = name,
        timeout = "eternal",
        srcs = [name + ".py"],
        data = SOURCES,
        tags = ["manual"],
    )
    for name in [
        "aarch64_test",
        "build_script_test",
        "cargo_test",
        "release_test",
        "workspace_test",
    ]
]

tenon_py_test(
    name = "wheel_test",
    timeout = "eternal",
    srcs = ["wheel_test.py"],
    data = [
        ":outside",
        "//bindings/python:package",
        "//capi/release",
        "//tests/python:portable_tests",
    ],
    tags = ["manual"],
)

tenon_py_test(
    name = "fetch_test",
    srcs = ["fetch_test.py"],
    data = [
        ":outside",
        "//third_party:fetch.sh",
        "//tools:cache_dir.sh",
    ],
)

archives(
    name = "own_archives",
    testonly = True,
    library = ":own_libraries",
)

tenon_cc_library(
    name = "own_libraries",
    testonly = True,
    srcs = ["own_libraries.cc"],
    deps = [
        "//capi:headers",
        "@tenon_abseil//absl/status",
        "@tenon_abseil//absl/strings",
        "@tenon_pthreadpool//:shim",
        "@tenon_xnnpack//:xnnpack",
    ],
)
