deft_add_library(tables USES deft::distillation)
target_include_directories(deft_tables PRIVATE ../../core/src ../../core/run/src)
