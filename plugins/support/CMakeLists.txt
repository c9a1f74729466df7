deft_add_library(support USES deft::base)
add_subdirectory(child)
add_subdirectory(mesh_rays)
add_subdirectory(tensorboard)
