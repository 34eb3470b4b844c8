# The peers live here so that they stay out of the product's environment.
name: sidekey-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - postgresql=18
  - pyspark=4.1
  - openjdk=21
  - pip=26
  - pip:
      - chdb>=4,<5
      - duckdb>=2,<3
      - numpy>=2,<3
      - polars>=2,<3
      - pylance>=15,<16
      - tpchgen-cli>=4,<5
