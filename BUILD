exports_files(["LICENSE"])

exports_files(["pyproject.toml"])
