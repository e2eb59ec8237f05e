# The clients, readers and servers that the tests try Millrace against. Building and running it needs none of them.
name: millrace-tests
channels:
  - conda-forge
dependencies:
  - python=3.13
  - clickhouse-connect=0.15.1
  - pandas=3.0.6
  - pyarrow=25.0.0
  - python-duckdb=1.5.1
  - postgresql=18.6
  - minio-server=2025.01.20.14.49.07
