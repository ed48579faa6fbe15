# Who may depend on each layer of the core: only the layers after it, the C ABI and the tests.

package_group(
    name = "runtime_users",
    packages = [
        "//capi/...",
        "//core/check/...",
        "//core/report/...",
        "//core/runtime/...",
        "//tests/...",
    ],
)

package_group(
    name = "graph_users",
    includes = [":runtime_users"],
    packages = [
        "//core/formats/...",
        "//core/graph/...",
    ],
)

package_group(
    name = "select_users",
    includes = [":runtime_users"],
    packages = ["//core/select/..."],
)

package_group(
    name = "algorithm_users",
    includes = [":select_users"],
    packages = ["//core/kernels/..."],
)

package_group(
    name = "ops_users",
    includes = [
        ":algorithm_users",
        ":graph_users",
    ],
    packages = ["//core/ops/..."],
)

package_group(
    name = "tensor_users",
    includes = [":ops_users"],
    packages = ["//core/tensor/..."],
)
