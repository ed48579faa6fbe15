load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "reduce",
    deps = [
        "//core/kernels/simd/elementwise",
        "//core/kernels/simd/movement",
    ],
)
