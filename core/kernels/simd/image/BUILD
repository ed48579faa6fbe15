load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "image",
    deps = ["//core/kernels/simd/common"],
)
