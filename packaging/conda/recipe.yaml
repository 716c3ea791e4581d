# rattler-build build --recipe packaging/conda
#
# The package asks for no particular build of libtorch: the worker calls only what both have.
package:
  name: tabgen
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    # Warnings are errors, so this compiles with the flags that CI does, and not with conda's.
    - export CXXFLAGS="-isystem $PREFIX/include"
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_PREFIX_PATH="$PREFIX"
    - cmake --build build -j "$CPU_COUNT" --target tabgen-server tabgen-client tabgen-worker
    - cmake --install build --prefix "$PREFIX"

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.34.*
    - cmake >=3.29
    - ninja
    - pkg-config
  # The versions are those of environment.yml.
  host:
    - libtorch 2.10.* cpu_mkl*
    - libgrpc 1.78.*
    - libprotobuf 6.33.5.*
    - libabseil 20260107.*
    - libarrow 24.0.*
    - libparquet 24.0.*
    - liblightgbm 4.7.* cpu*
    - libpq 18.*
    - yaml-cpp 0.8.*
    - simdjson 4.6.*
    - prometheus-cpp 1.3.*
    - spdlog 1.17.*
    - fmt
    - cli11 2.7.*
    - libsqlite 3.*
    - libcurl 8.*
    - openssl 3.*
    - pcre2 10.*
    - re2 2025.11.05.*
    - libutf8proc 2.11.*
    - libiconv 1.*
    - nlohmann_json 3.12.*
    - zlib 1.3.*
  run:
    - liblightgbm 4.7.* cpu*
    # For find_package(tabgen), through gRPC's package file.
    - zlib

tests:
  - script:
      - cmake -S examples/cpp -B example -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX"
      - cmake --build example
      - tests/install/use.sh "$PREFIX" example/tabgen-example
    requirements:
      run: [cmake, ninja, gxx 14.*]
    files:
      source: [examples/cpp/, tests/install/use.sh]

about:
  summary: A gRPC service that makes synthetic tables
  license: Apache-2.0
  license_file: LICENSE
