deft_add_library(camera USES deft::base)
