deft_add_library(run USES deft::base LIBRARIES Boost::headers deft::demos deft::robot_model)
target_include_directories(deft_run PRIVATE ../src)
