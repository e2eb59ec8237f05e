# Build it with `./dev package conda`, which gives each requirement the version that environment.yml has.
package:
  name: millrace
  version: ${{ env.get("MILLRACE_VERSION") }}

source:
  path: ..

build:
  skip: not linux64
  # The compiler's own configuration names its prefix's headers and libraries, so they must be the ones that we link.
  merge_build_and_host_envs: true
  dynamic_linking:
    rpaths: [lib/, lib/mariadb/]
    # Each library that we link must come from a requirement, apart from the system's C library.
    overlinking_behavior: error
    missing_dso_allowlist: [libc.so.6, libm.so.6, ld-linux-x86-64.so.2]
  script:
    - cmake --preset release -DCMAKE_CXX_COMPILER_LAUNCHER= -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build/release --parallel "$CPU_COUNT"
    - cmake --install build/release --strip

requirements:
  build: [clangxx, lld, llvm-tools, sysroot_linux-64, libstdcxx-devel_linux-64, cmake, ninja, gtest, gmock]
  host:
    - brotli
    - bzip2
    - capnproto
    - croaring
    - fast_float
    - fmt
    - icu
    - libabseil
    - libarrow
    - libboost-headers
    - libcurl
    - libedit
    - libhwy
    - libpq
    - libprotobuf
    - libpsl
    - libutf8proc
    - lz4-c
    - mariadb-connector-c
    - mimalloc
    - msgpack-cxx
    - openssl
    - orc
    - pugixml
    - re2
    - simdjson
    - simdutf
    - snappy
    - sqlite
    - xxhash
    - xz
    - yaml-cpp
    - zlib
    - zstd
  run: [__glibc >=2.34, ca-certificates, libgcc, libstdcxx >=16, mariadb-connector-c, tzdata]

tests:
  - script:
      - millrace local --query "INSERT INTO FUNCTION file('t.parquet') SELECT toDateTime(0) AS moment"
      - millrace local --query "SELECT toHour(moment, 'Asia/Tokyo') FROM 't.parquet'" | grep --line-regexp 9

about:
  summary: ClickHouse's SQL, tables, formats and protocols for one machine
  license: Apache-2.0
  license_file: LICENSE
