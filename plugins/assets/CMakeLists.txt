find_package(assimp REQUIRED CONFIG)
find_package(coacd REQUIRED CONFIG)
find_package(meshoptimizer REQUIRED CONFIG)

deft_add_plugin(
  assets
  SOURCES assets.cpp grid.cpp hulls.cpp mesh_file.cpp
  LIBRARIES assimp::assimp Boost::headers CoACD::_coacd meshoptimizer::meshoptimizer)
