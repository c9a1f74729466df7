find_package(assimp REQUIRED CONFIG)
find_package(coacd REQUIRED CONFIG)
find_package(meshoptimizer REQUIRED CONFIG)
# OpenVDB installs no package file.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)

deft_add_plugin(
  assets
  SOURCES assets.cpp enclosure.cpp grid.cpp hulls.cpp level_set.cpp mesh_file.cpp repair.cpp simplify.cpp
          topology.cpp
  LIBRARIES assimp::assimp Boost::headers CoACD::_coacd deft_mesh_rays meshoptimizer::meshoptimizer
            ${OPENVDB_LIBRARY} TBB::tbb)
target_include_directories(assets_plugin SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
# At -O2 it takes far longer to compile, and runs little faster.
set_source_files_properties(level_set.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
