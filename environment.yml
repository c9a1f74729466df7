name: deft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - cmake>=3.28
  - ninja
  - libtorch=2.14.1=cpu*
  - bullet-cpp=3.25
  - eigen=5
  - libboost-devel
  - nlohmann_json
  - fmt
  - catch2=3
  - cli11
  - tbb-devel
  - xsimd
  - urdfdom=5
  - assimp=6
  - embree=4
  - libcoacd
  - libonnx
  - libmujoco=3.12
  - ffmpeg
  - clang-tools=22
  - clang-22
