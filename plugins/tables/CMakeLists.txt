deft_add_library(tables USES deft::distillation)
