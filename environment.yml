name: sidekey
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=15
  # Without this, programs would need the glibc of whichever machine built them.
  - sysroot_linux-64=2.28
  - cmake>=4
  - ninja
  - pkg-config
  - ccache
  - libboost-devel=1.91
  - rocksdb=11
  - libarrow=25
  - libparquet=25
  - capnproto=1.5
  - libedit
  - re2
  - libabseil
  - libiconv
  - openssl=3
  - croaring=4
  - xxhash
  - lz4-c
  - spdlog>=1.17
  - catch2=3
  - etcd=3.4
  - seaweedfs=4.18
  - patchelf
