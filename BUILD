exports_files([
    "LICENSE",
    "docs/operators.md",
])

exports_files(["pyproject.toml"])

exports_files([
    "Cargo.lock",
    "Cargo.toml",
])
