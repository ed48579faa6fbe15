load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "attention",
    deps = ["//core/kernels/simd/movement"],
)
