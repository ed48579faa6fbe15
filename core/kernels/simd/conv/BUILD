load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "conv",
    deps = ["//core/kernels/simd/product"],
)
