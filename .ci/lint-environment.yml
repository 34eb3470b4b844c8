name: sidekey-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-22
  - ruff
  - mypy
  - biome=2.4
