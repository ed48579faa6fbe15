load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "recurrent",
    deps = ["//core/kernels/simd/product"],
)
