find_package(embree 4 REQUIRED CONFIG)

deft_add_static_library(mesh_rays SOURCES mesh_rays.cpp surface_samples.cpp LIBRARIES deft::base embree)
