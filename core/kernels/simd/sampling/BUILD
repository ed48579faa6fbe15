load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "sampling",
    deps = ["//core/kernels/simd/image"],
)
