deft_add_library(test_kit USES deft::base)
