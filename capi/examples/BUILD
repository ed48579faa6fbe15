load("//tools/cc:rules.bzl", "C99_COPTS")

[
    cc_binary(
        name = source.removesuffix(".c"),
        srcs = [
            source,
            "ppm.h",
        ],
        copts = C99_COPTS,
        visibility = ["//tests:__subpackages__"],
        deps = ["//capi"],
    )
    for source in glob(["*.c"])
]
