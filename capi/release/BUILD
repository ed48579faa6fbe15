LICENSED = [
    "abseil",
    "dlpack",
    "fxdiv",
    "highway",
    "protozero",
    "pthreadpool",
    "xnnpack",
]

genrule(
    name = "stripped",
    srcs = ["//capi:libtenon.so"],
    outs = ["libtenon.so"],
    cmd = "$(STRIP) -o $@ $<",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
)

# What a program that does not use Bazel needs, for this machine's own C library. tools/release
# makes the archives that run elsewhere.
genrule(
    name = "release",
    srcs = glob([
        "*.cmake",
        "*.pc",
    ]) + [
        "//:LICENSE",
        "//capi:header_files",
        "//capi:libtenon.a",
        ":libtenon.so",
    ] + ["@tenon_%s//:licences" % name for name in LICENSED],
    outs = ["tenon.tar.gz"],
    cmd = "$(location pack.sh) " + select({
        "@platforms//cpu:aarch64": "linux-aarch64",
        "@platforms//cpu:x86_64": "linux-x86_64",
    }) + " '-lstdc++ -lm -pthread' $@ $(SRCS)",
    tools = ["pack.sh"],
    visibility = ["//visibility:public"],
)
