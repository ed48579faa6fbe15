load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "signal",
    deps = ["//core/kernels/simd/common"],
)
