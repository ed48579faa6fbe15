load("//core/kernels/simd:family.bzl", "simd_family")

simd_family(
    name = "ordering",
    deps = [
        "//core/kernels/simd/common",
        "@tenon_abseil//absl/container:flat_hash_map",
    ],
)
