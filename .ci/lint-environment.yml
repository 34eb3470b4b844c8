name: sidekey-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-22
  - ruff=0.16
  - mypy=2
  - biome=2.4
