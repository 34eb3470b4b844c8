# Programs that only the tests run.
name: sidekey-test
channels:
  - conda-forge
  - nodefaults
dependencies:
  - docker-compose=5
  - duckdb-cli=1
