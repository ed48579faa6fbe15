load("//tools/cc:rules.bzl", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "cases",
    srcs = glob(["cases/*.cc"]),
    hdrs = glob(["cases/*.h"]),
    visibility = [
        "//tests/core/kernels:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = ["//core/check"],
)

tenon_cc_test(
    name = "check_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":cases",
        "//core/check",
        "//tests/core/graph:test_graph",
    ],
)

tenon_cc_test(
    name = "property_test",
    srcs = glob([
        "property/*",
    ]),
    args = ["uncapped"],
    env = {"TENON_MAX_ISA": ""},
    tags = ["threaded"],
    deps = [
        ":cases",
        "//core/check",
        "//core/kernels/simd/product",
    ],
)

# The same binary. Its argument says what the environment should have done.
[
    sh_test(
        name = "property_%s_test" % isa,
        srcs = [":property_test"],
        args = [isa],
        env = {"TENON_MAX_ISA": isa},
        target_compatible_with = ["@platforms//cpu:x86_64"],
    )
    for isa in [
        "sse2",
        "avx2",
    ]
]

# CPUs whose features or vendor are unusual. Needs Debian's qemu-user.
sh_test(
    name = "emulated_cpus_test",
    srcs = ["emulated_cpus_test.sh"],
    args = ["$(rootpath :property_test)"],
    data = [":property_test"],
    tags = ["manual"],
    target_compatible_with = ["@platforms//cpu:x86_64"],
)

sh_test(
    name = "emulated_arm_cpus_test",
    srcs = ["emulated_arm_cpus_test.sh"],
    args = [
        "$(rootpath :property_test)",
        "$(rootpath //tests/core/kernels:kernels_test)",
    ],
    data = [
        ":property_test",
        "//tests/core/kernels:kernels_test",
    ],
    tags = ["manual"],
    target_compatible_with = ["@platforms//cpu:aarch64"],
)
