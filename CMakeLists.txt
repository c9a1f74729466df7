cmake_minimum_required(VERSION 3.28)
project(deft VERSION 0.1.0 LANGUAGES CXX)

option(DEFT_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # Scanning defeats clang-tidy.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Werror -fno-math-errno)
# The conda linker looks for the libraries of libraries only where it is told.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE prefix_libraries)
list(TRANSFORM prefix_libraries PREPEND LINKER:-rpath-link,)
add_link_options(${prefix_libraries})

# The library finds its plugins in the folder deft/ beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(DEFT_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/lib/deft)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(Boost REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(TBB REQUIRED CONFIG)
include(cmake/DeftPlugin.cmake)

add_subdirectory(core)
add_subdirectory(policies) # Early, because LibTorch's files take the longest.
add_subdirectory(plugins)
add_subdirectory(robots)
add_subdirectory(sensors)
add_subdirectory(rewards)
add_subdirectory(tasks)
add_subdirectory(cli)

# The program and its plugins, without the tests.
get_property(plugins GLOBAL PROPERTY DEFT_PLUGIN_TARGETS)
add_custom_target(deft_program DEPENDS deft ${plugins})

if(DEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
