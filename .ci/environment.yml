# Linters. They live apart because clang-tools resolves to version 10 beside VTK.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang=22
  - clang-tools=22
  - python=3.12
  - ruff
  - mypy
