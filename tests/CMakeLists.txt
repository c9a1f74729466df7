find_package(Catch2 3 REQUIRED CONFIG)
include(Catch)

set(test_plugins ${CMAKE_CURRENT_BINARY_DIR}/plugins)
set(DEFT_PLUGIN_DIRECTORY ${test_plugins}/good)
deft_add_plugin(slider SOURCES support/plugins/slider.cpp)
foreach(fault undefined_symbol wrong_abi duplicate no_plugin)
  add_library(${fault} MODULE support/plugins/broken.cpp)
  target_compile_definitions(${fault} PRIVATE BROKEN_${fault})
  set_target_properties(${fault} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${test_plugins}/broken)
endforeach()

# Tests spend their time in the library, so they are built without optimisation, which is quicker.
add_compile_options(-O0)

set(sanitized false)
if(DEFT_SANITIZE)
  set(sanitized true)
endif()
add_library(test_support STATIC support/filming.cpp support/support.cpp)
target_link_libraries(test_support PUBLIC deft::testing deft_child deft_film_set Catch2::Catch2WithMain)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(
  test_support
  PUBLIC DEFT_TEST_PLUGINS="${test_plugins}" DEFT_SOURCE="${PROJECT_SOURCE_DIR}"
         DEFT_PROGRAM="$<TARGET_FILE:deft>" DEFT_BUILD="${PROJECT_BINARY_DIR}"
         DEFT_ROBOT_LOOP="$<TARGET_FILE:robot_loop>" DEFT_CMAKE="${CMAKE_COMMAND}"
         DEFT_COMPILER="${CMAKE_CXX_COMPILER}" DEFT_SANITIZED=${sanitized})

set(capture ${PROJECT_SOURCE_DIR}/plugins/capture)
set(dexycb ${PROJECT_SOURCE_DIR}/plugins/capture/dexycb)
add_library(parsers STATIC fuzz/parsers.cpp ${capture}/clicks.cpp ${capture}/hot3d_files.cpp ${capture}/inputs.cpp
                           ${capture}/umetrack.cpp ${dexycb}/npy.cpp)
target_link_libraries(parsers PUBLIC deft::core)
target_include_directories(parsers PRIVATE ${capture} ${dexycb})
target_compile_definitions(parsers PRIVATE DEFT_TEST_PLUGINS="${test_plugins}" DEFT_SOURCE="${PROJECT_SOURCE_DIR}")
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE parsers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
foreach(plugin assets effort_rewards inputs mlp slider urdf)
  add_dependencies(fuzzer ${plugin}_plugin)
endforeach()

add_executable(rank support/plugins/rank.cpp)
target_link_libraries(rank PRIVATE deft::core)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER sources EXCLUDE REGEX "^policies/")
add_executable(deft_tests ${sources})
target_link_libraries(deft_tests PRIVATE test_support Boost::headers parsers)
if(TARGET mujoco::mujoco)
  target_link_libraries(deft_tests PRIVATE mujoco::mujoco)
  target_compile_definitions(deft_tests PRIVATE DEFT_HAS_MUJOCO)
endif()
find_package(onnxruntime CONFIG QUIET)
if(TARGET onnx_plugin AND onnxruntime_FOUND)
  target_link_libraries(deft_tests PRIVATE onnxruntime::onnxruntime)
  target_compile_definitions(deft_tests PRIVATE DEFT_HAS_ONNX)
endif()
catch_discover_tests(deft_tests DISCOVERY_MODE PRE_TEST ADD_TAGS_AS_LABELS
                     PROPERTIES ENVIRONMENT DEFT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)

add_subdirectory(policies)

add_executable(consumer support/plugins/consumer.cpp)
target_link_libraries(consumer PRIVATE deft::core)
if(NOT DEFT_SANITIZE)
  target_compile_options(consumer PRIVATE -fsanitize=address)
  target_link_options(consumer PRIVATE -fsanitize=address)
endif()
add_test(NAME "a program under AddressSanitizer steps Bullet and outlives its catalog" COMMAND consumer)
