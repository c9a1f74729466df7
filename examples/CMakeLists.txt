add_executable(train_die train_die.cpp)
target_link_libraries(train_die PRIVATE deft::core)

set(DEFT_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
deft_add_plugin(point_finger SOURCES point_finger.cpp)
