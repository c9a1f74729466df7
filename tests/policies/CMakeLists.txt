# LibTorch's headers are slow to compile, so the example is built here and not with the others.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/own_network own_network)
find_package(Torch REQUIRED CONFIG)
deft_add_plugin(odd_networks SOURCES odd_networks.cpp LIBRARIES torch)
deft_add_plugin(spy SOURCES spy_policy.cpp)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(learning_tests ${sources})
target_link_libraries(learning_tests PRIVATE test_support deft_learning)
if(TARGET onnx_plugin AND onnxruntime_FOUND)
  target_link_libraries(learning_tests PRIVATE onnxruntime::onnxruntime)
  target_compile_definitions(learning_tests PRIVATE DEFT_HAS_ONNX)
endif()
catch_discover_tests(learning_tests DISCOVERY_MODE PRE_TEST
                     PROPERTIES ENVIRONMENT DEFT_CACHE=${PROJECT_BINARY_DIR}/tests/cache)
