deft_add_library(tracking USES deft::demos deft::camera)
