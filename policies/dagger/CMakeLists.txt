deft_add_library(distillation USES deft::run)
deft_add_plugin(dagger SOURCES dagger.cpp USES deft::distillation LIBRARIES deft_learning DATA data)
