deft_add_library(distillation USES deft::run)
target_include_directories(deft_distillation PRIVATE ../../core/src)
deft_add_plugin(dagger SOURCES dagger.cpp USES deft::distillation LIBRARIES deft_learning DATA data)
