LICENSED = [
    "abseil",
    "dlpack",
    "fxdiv",
    "highway",
    "protozero",
    "pthreadpool",
    "xnnpack",
]

# What a program that does not use Bazel needs.
genrule(
    name = "release",
    srcs = glob([
        "*.cmake",
        "*.pc",
    ]) + [
        "//:LICENSE",
        "//capi:header_files",
        "//capi:libtenon.a",
        "//capi:libtenon.so",
    ] + ["@tenon_%s//:licences" % name for name in LICENSED],
    outs = ["tenon.tar.gz"],
    cmd = "$(location pack.sh) $(STRIP) " + select({
        "@platforms//cpu:aarch64": "aarch64",
        "@platforms//cpu:x86_64": "x86_64",
    }) + " $@ $(SRCS)",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    tools = ["pack.sh"],
    visibility = ["//visibility:public"],
)
