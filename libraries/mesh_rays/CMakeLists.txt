find_package(embree 4 REQUIRED CONFIG)

add_library(deft_mesh_rays STATIC mesh_rays.cpp surface_samples.cpp)
target_link_libraries(deft_mesh_rays PUBLIC deft::core embree)
target_include_directories(deft_mesh_rays INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(deft_mesh_rays PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
