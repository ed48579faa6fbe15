load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "check_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//core/check",
        "//tests/core/graph:test_graph",
    ],
)

tenon_cc_test(
    name = "property_test",
    srcs = glob([
        "cases/*",
        "property/*",
    ]),
    args = ["uncapped"],
    env = {"TENON_MAX_ISA": ""},
    deps = [
        "//core/check",
        "//core/kernels/simd",
    ],
)

# The same binary. Its argument says what the environment should have done.
[
    sh_test(
        name = "property_%s_test" % isa,
        srcs = [":property_test"],
        args = [isa],
        env = {"TENON_MAX_ISA": isa},
    )
    for isa in [
        "sse2",
        "avx2",
    ]
]
