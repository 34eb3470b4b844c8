# The writers live here so that they stay out of the product's environment.
name: sidekey-writers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - openjdk=17
  - pip
  - pip:
      - duckdb>=2,<3
      - pandas>=3.1,<4
      - polars>=2.2,<3
      - pyarrow>=27,<28
      - pyspark>=4.3,<5
