cmake_minimum_required(VERSION 4.4)
project(point_finger LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # There are none, and GCC cannot scan under a path with an accent.

if(NOT TARGET deft::core)
  find_package(deft REQUIRED)
endif()
deft_add_plugin(point_finger SOURCES point_finger.cpp DATA data)

find_package(Catch2 3 REQUIRED)
add_executable(point_finger_test point_finger_test.cpp)
target_link_libraries(point_finger_test PRIVATE deft::testing Catch2::Catch2WithMain)
target_compile_definitions(point_finger_test PRIVATE PLUGINS="$<TARGET_FILE_DIR:point_finger_plugin>")
enable_testing()
add_test(NAME point_finger COMMAND point_finger_test)
