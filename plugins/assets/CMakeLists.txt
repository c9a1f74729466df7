find_package(assimp REQUIRED CONFIG)
find_package(coacd REQUIRED CONFIG)
find_package(meshoptimizer REQUIRED CONFIG)
find_package(Qhull REQUIRED CONFIG)
# OpenVDB installs no package file.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)

deft_add_plugin(
  assets
  SOURCES assets.cpp convex_hull.cpp enclosure.cpp grid.cpp hulls.cpp level_set.cpp mesh_file.cpp repair.cpp
          simplify.cpp topology.cpp
  USES deft::support
  LIBRARIES assimp::assimp Boost::headers CoACD::_coacd deft_mesh_rays
            meshoptimizer::meshoptimizer ${OPENVDB_LIBRARY} Qhull::qhull_r TBB::tbb)
target_include_directories(assets_plugin SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
# Qhull's macros would reach the files after it.
set_source_files_properties(convex_hull.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# At -O2 it takes far longer to compile, and runs little faster.
set_source_files_properties(level_set.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
