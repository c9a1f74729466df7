cmake_minimum_required(VERSION 4.4)
project(place_gently LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # There are none, and GCC cannot scan under a path with an accent.

if(NOT TARGET deft::core)
  find_package(deft REQUIRED)
endif()
deft_add_plugin(place_gently SOURCES place_gently.cpp DATA data ${DEFT_TRACKING_RECIPES})

find_package(Catch2 3 REQUIRED)
add_executable(place_gently_test place_gently_test.cpp)
target_link_libraries(place_gently_test PRIVATE deft::testing Catch2::Catch2WithMain)
target_compile_definitions(place_gently_test PRIVATE PLUGINS="$<TARGET_FILE_DIR:place_gently_plugin>")
enable_testing()
add_test(NAME place_gently COMMAND place_gently_test)
