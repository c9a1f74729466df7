cmake_minimum_required(VERSION 4.4)
project(own_network LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # There are none, and GCC cannot scan under a path with an accent.

if(NOT TARGET deft::core)
  find_package(deft REQUIRED)
endif()
find_package(Torch REQUIRED CONFIG)
deft_add_plugin(residual SOURCES residual.cpp LIBRARIES torch)

add_executable(time_networks time_networks.cpp)
target_link_libraries(time_networks PRIVATE deft::core)

find_package(Catch2 3 REQUIRED)
add_executable(residual_test residual_test.cpp)
target_link_libraries(residual_test PRIVATE deft::testing Catch2::Catch2WithMain)
target_compile_definitions(residual_test PRIVATE PLUGINS="$<TARGET_FILE_DIR:residual_plugin>")
add_dependencies(residual_test residual_plugin)
enable_testing()
add_test(NAME own_network COMMAND residual_test)
