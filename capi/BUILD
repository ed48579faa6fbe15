load("//tools/cc:rules.bzl", "tenon_cc_library")
load("//tools/cc:sealed_archive.bzl", "sealed_archive")

package(default_visibility = ["//visibility:public"])

SYSTEM_LIBRARIES = [
    "-lstdc++",
    "-lm",
    "-pthread",
]

exports_files(["exports.txt"])

# What a C or C++ program depends on.
cc_library(
    name = "capi",
    srcs = ["libtenon.a"],
    linkopts = SYSTEM_LIBRARIES,
    deps = [":headers"],
)

cc_library(
    name = "headers",
    hdrs = [":header_files"],
    includes = ["include"],
)

filegroup(
    name = "header_files",
    srcs = glob(["include/tenon/*.h"]),
)

tenon_cc_library(
    name = "implementation",
    srcs = glob(["*.cc"]),
    cold = True,
    visibility = ["//visibility:private"],
    deps = [":internal"],
)

tenon_cc_library(
    name = "internal",
    srcs = glob(["internal/*.cc"]),
    hdrs = glob(["internal/*.h"]),
    visibility = ["//visibility:private"],
    deps = [
        ":headers",
        "//core/base",
        "//core/check",
        "//core/formats",
        "//core/graph",
        "//core/kernels:algorithm",
        "//core/ops",
        "//core/report",
        "//core/runtime",
        "//core/select",
        "//core/tensor",
        "@tenon_dlpack//:dlpack",
    ],
)

sealed_archive(
    name = "libtenon_a",
    out = "libtenon.a",
    library = ":implementation",
    exports = "exports.txt",
)

cc_import(
    name = "whole_archive",
    static_library = "libtenon.a",
    visibility = ["//visibility:private"],
    alwayslink = True,
)

cc_binary(
    name = "libtenon.so",
    linkopts = SYSTEM_LIBRARIES + ["-Wl,-soname,libtenon.so"] + select({
        "//tools/toolchains:asan": [],  # The program brings the sanitizer's runtime.
        "//conditions:default": ["-Wl,--no-undefined"],
    }),
    linkshared = True,
    deps = [":whole_archive"],
)

alias(
    name = "libtenon_so",
    actual = "libtenon.so",
)
