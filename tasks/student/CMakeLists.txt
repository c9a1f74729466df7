deft_add_library(student USES deft::base)
