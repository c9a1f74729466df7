cmake_minimum_required(VERSION 4.4)
project(deft VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "deft needs GCC 16, and this is ${CMAKE_CXX_COMPILER_VERSION}; ./run installs it")
endif()

option(DEFT_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
set(DEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
option(DEFT_SANITIZE_ALL "Keep the sanitizers' checks that slow Eigen down twentyfold" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # Scanning defeats clang-tidy.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON) # Several times faster to build.
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
add_compile_options(-Wall -Wextra -Wpedantic -fno-math-errno "$<$<NOT:$<CONFIG:Debug>>:-O2;-DNDEBUG>")
# Another project's compiler may warn of more, and sanitizers make GCC warn falsely.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFT_SANITIZE)
  add_compile_options(-Werror)
endif()
if(DEFT_SANITIZE)
  add_compile_options(-fsanitize=${DEFT_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${DEFT_SANITIZE})
  if(DEFT_SANITIZE MATCHES address AND NOT DEFT_SANITIZE_ALL)
    # Each of these keeps Eigen's temporaries in memory.
    add_compile_options(-fno-sanitize-address-use-after-scope
                        -fno-sanitize=alignment,null,object-size,pointer-overflow)
  endif()
endif()

# The library finds its plugins in the folder deft/ beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(DEFT_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/lib/deft)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON) # A change within a library need not relink all that use it.

find_package(Boost REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG GLOBAL)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(TBB REQUIRED CONFIG)
include(cmake/DeftPlugin.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(core)
add_subdirectory(policies) # Early, because LibTorch's files take the longest.
add_subdirectory(plugins)
add_subdirectory(robots)
add_subdirectory(sensors)
add_subdirectory(tasks)
add_subdirectory(cli)

# The program and its plugins, without the tests.
get_property(plugins GLOBAL PROPERTY DEFT_PLUGINS)
list(TRANSFORM plugins APPEND _plugin OUTPUT_VARIABLE plugin_targets)
_deft_copy_data(deft_new_task_data ${DEFT_PLUGIN_DIRECTORY}/new_task examples/point_finger)
add_custom_target(deft_program DEPENDS deft deft_new_task_data ${plugin_targets})
include(cmake/Package.cmake)

if(DEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
