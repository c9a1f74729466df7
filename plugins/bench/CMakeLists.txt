deft_add_library(benchmark USES deft::run)
deft_add_static_library(film_set SOURCES film_set.cpp LIBRARIES deft::core)
deft_add_plugin(bench SOURCES cases.cpp inputs.cpp suite.cpp LIBRARIES deft_child deft_film_set)
