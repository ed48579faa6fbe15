workspace(name = "tenon")

load("//third_party:dependencies.bzl", "tenon_dependencies")

tenon_dependencies()
