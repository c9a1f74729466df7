deft_add_library(run USES deft::base)
