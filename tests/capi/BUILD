load("//tools/cc:rules.bzl", "C99_COPTS")

cc_library(
    name = "harness",
    testonly = True,
    srcs = ["harness.c"],
    hdrs = ["harness.h"],
    copts = C99_COPTS,
    linkstatic = True,
    deps = ["//capi"],
)

PROGRAMS = [source.removesuffix("_test.c") for source in glob(["*_test.c"])]

[
    cc_binary(
        name = name,
        testonly = True,
        srcs = glob([name + "*.c"]),
        copts = C99_COPTS,
        deps = [":harness"],
    )
    for name in PROGRAMS + ["write_model"]
]

[
    sh_test(
        name = name + "_test",
        srcs = ["silent.sh"],
        args = ["$(rootpath :%s)" % name],
        data = [name],
        tags = ["threaded"] if name in [
            "context",
            "first_use",
            "model",
        ] else [],
    )
    for name in PROGRAMS
]

sh_test(
    name = "examples_test",
    srcs = ["examples_test.sh"],
    data = [
        ":write_model",
        "//capi/examples:build_graph",
        "//capi/examples:convolve",
        "//capi/examples:preprocess_frame",
        "//capi/examples:run_model",
    ],
)

sh_test(
    name = "sealed_test",
    srcs = ["sealed_test.sh"],
    data = [
        "//capi:exports.txt",
        "//capi:header_files",
        "//capi:libtenon.a",
        "//capi:libtenon.so",
    ],
    tags = ["unsanitized"],
)
