load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "kernels_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//tests/core/check:__pkg__"],
    deps = [
        "//core/base",
        "//core/check",
        "//core/kernels/simd/product",
        "//core/ops",
        "//core/select",
        "//core/tensor",
        "//tests/core/check:cases",
    ],
)

# The instruction set is fixed at first use, so each needs a process of its own.
[
    sh_test(
        name = "kernels_%s_test" % isa,
        srcs = [":kernels_test"],
        env = {"TENON_MAX_ISA": isa},
        target_compatible_with = ["@platforms//cpu:x86_64"],
    )
    for isa in [
        "sse2",
        "avx2",
    ]
]
