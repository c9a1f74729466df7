deft_add_library(robot_model USES deft::base)
add_subdirectory(drafting)
