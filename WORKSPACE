workspace(name = "tenon")

load("//third_party:dependencies.bzl", "tenon_dependencies", "tenon_test_dependencies")
load("//tools/toolchains:toolchains.bzl", "tenon_toolchains")

tenon_dependencies()

tenon_test_dependencies()

tenon_toolchains()
