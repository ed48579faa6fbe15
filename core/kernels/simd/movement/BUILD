load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "movement",
    deps = ["//core/kernels/simd/common"],
)
