exports_files(["LICENSE"])

exports_files(["pyproject.toml"])

exports_files([
    "Cargo.lock",
    "Cargo.toml",
])
