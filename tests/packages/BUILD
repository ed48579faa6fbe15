load("//tools:python_rules.bzl", "tenon_py_test")
load("//tools/cc:rules.bzl", "tenon_cc_library")
load(":archives.bzl", "archives")

filegroup(
    name = "outside",
    srcs = glob([
        "crates/*",
        "workspace/*",
    ]) + ["outside.py"],
    visibility = ["//tests/docs:__pkg__"],
)

# The tests copy the working tree, so these stand for all of it that they build.
SOURCES = glob([
    "c/*",
    "plugin/*",
]) + [
    ":outside",
    ":own_archives",
    "//:build_files",
    "//bindings/rust:sources",
    "//capi/release",
]

[
    tenon_py_test(
        name = name,
        timeout = "eternal",
        srcs = [name + ".py"],
        data = SOURCES,
        tags = ["unsanitized"] + tags,
    )
    # Those that are manual build the library again, in minutes if the disk cache lacks it.
    for name, tags in {
        "aarch64_test": ["manual"],
        "build_script_test": [],
        "cargo_test": ["manual"],
        "release_test": [],
        "workspace_test": ["manual"],
    }.items()
]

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
