foreach(example robot_loop train_die)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE deft::core)
endforeach()

set(DEFT_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
deft_add_plugin(point_finger SOURCES point_finger.cpp)
