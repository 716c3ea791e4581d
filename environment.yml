# Everything that builds, tests and lints tabgen. `make` creates it in .env/ on first use.
name: tabgen
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx=14.4
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - pkg-config=0.29
  # Libraries
  - libtorch=2.10.0=cpu_mkl*  # `make` swaps in the CUDA build on a machine with a GPU
  - libgrpc=1.78.1
  - libprotobuf=6.33.5
  - libabseil=20260107.1
  - libarrow=24.0.0
  - libparquet=24.0.0
  - liblightgbm=4.7.0=cpu*
  - libpq=18.6
  - yaml-cpp=0.8
  - simdjson=4.6
  - prometheus-cpp=1.3.0
  - spdlog=1.17.0
  - cli11=2.7
  - libsqlite=3.54
  - libcurl=8.23
  - openssl=3.6
  - pcre2=10.47
  - re2=2025.11.05
  - libutf8proc=2.11
  - libiconv=1.18
  - nlohmann_json=3.12
  - zlib=1.3
  # Tests and benchmarks
  - gtest=1.17.0
  - gmock=1.17.0
  - benchmark=1.9.5
  - grpcurl=1.9.3
  - postgresql=18.6
  - seaweedfs=4.18
  - python=3.12
  - pandas=3.0
  - pyarrow-core=24.0.0
  - jq=1.8
  - grpcio=1.78.1
  - protobuf=6.33.5
  # Linters
  - clang-22=22.1  # the builtin headers that clang-tidy needs
  - clang-format=22.1
  - clang-tools=22.1
  - buf=1.66
  - ruff=0.16
  - mypy=1.20
