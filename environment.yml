name: deft
channels:
  - conda-forge
  - nodefaults
# The latest releases that install together: CoACD holds Boost back, and OpenCV ffmpeg.
dependencies:
  - gxx_linux-64=16
  - cmake=4.4
  - ninja=1
  - libtorch=2.14.1=cpu*
  - bullet-cpp=3.25
  - eigen=5
  - libboost-devel=1.90
  - nlohmann_json=3.12
  - fmt=12
  - catch2=3
  - cli11=2
  - tbb-devel=2023
  - xsimd=14
  - embree=4
  - libprotobuf=7.35
  - assimp=6
  - libcoacd=1
  - openvdb=13
  - qhull=2020.2
  - meshoptimizer=1
  - urdfdom=5
  - tinyxml2=11
# ./run adds each of these the first time that it is needed.
# extra video: ffmpeg=8
# extra vision: libopencv=5
# extra npm: nodejs=26
# extra datasets: yaml-cpp=0.8 libzip=1
# extra peer: libmujoco=3.12
# extra mpi: openmpi=5
# extra onnx: libonnx=1.22
# extra readers: onnxruntime-cpp=1.24=*cpu
# extra lint: clang-tools=22 clang-22
# extra fuzz: compiler-rt=22
