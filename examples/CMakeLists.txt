# This folder also builds by itself, against an installed deft.
cmake_minimum_required(VERSION 4.4)
project(deft_examples LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # There are none, and GCC cannot scan under a path with an accent.
if(NOT TARGET deft::core)
  find_package(deft REQUIRED)
endif()
enable_testing()

foreach(example own_loop robot_loop train_dexx train_die)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE deft::core)
endforeach()

set(DEFT_PLUGIN_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/built_plugins)
add_subdirectory(point_finger)
add_subdirectory(place_gently)
deft_add_plugin(samples SOURCES plugins/aperture.cpp plugins/linear.cpp plugins/overspeed.cpp plugins/pincer.cpp)

find_package(Catch2 3 REQUIRED)
add_executable(plugins_test plugins/plugins_test.cpp)
target_link_libraries(plugins_test PRIVATE deft::testing Catch2::Catch2WithMain)
target_compile_definitions(plugins_test PRIVATE PLUGINS="${DEFT_PLUGIN_DIRECTORY}")
add_test(NAME example_plugins COMMAND plugins_test)
