load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "product",
    deps = [
        "//core/kernels/simd/elementwise",
        "//core/kernels/simd/reduce",
    ],
)
