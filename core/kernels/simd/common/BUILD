load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "common",
    deps = ["//core/kernels:algorithm"],
)
