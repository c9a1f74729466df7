add_executable(train_die train_die.cpp)
target_link_libraries(train_die PRIVATE deft::core)
