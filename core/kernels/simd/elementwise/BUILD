load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "elementwise",
    deps = [
        "//core/kernels/simd/movement",
    ],
)
