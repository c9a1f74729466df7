deft_add_static_library(child SOURCES child.cpp LIBRARIES deft::base)
