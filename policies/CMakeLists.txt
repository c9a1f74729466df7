find_package(Torch REQUIRED CONFIG)

file(GLOB learning_sources CONFIGURE_DEPENDS ppo/*.cpp dagger/*.cpp)
list(FILTER learning_sources EXCLUDE REGEX "/(ppo|dagger)\\.cpp$")
add_library(deft_learning STATIC ${learning_sources})
target_link_libraries(deft_learning PUBLIC deft::core PRIVATE torch)
set_source_files_properties(ppo/network.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# -O3 vectorises the pool. Its instruction set is chosen before ThreadSanitizer has started.
set_source_files_properties(dagger/point_net.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=thread")
target_include_directories(deft_learning PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_library(deft_stored STATIC mlp/stored.cpp)
target_link_libraries(deft_stored PUBLIC deft::core)
set_target_properties(deft_learning deft_stored PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

deft_add_plugin(ppo SOURCES ppo/ppo.cpp LIBRARIES deft_learning)
deft_add_plugin(dagger SOURCES dagger/dagger.cpp LIBRARIES deft_learning DATA dagger/data)
deft_add_plugin(mlp SOURCES mlp/mlp.cpp LIBRARIES deft_stored)
deft_add_plugin(baselines SOURCES baselines/dapg.cpp baselines/imitation.cpp baselines/maniptrans.cpp
                LIBRARIES deft_learning)
deft_add_plugin(replay SOURCES baselines/replay.cpp baselines/untrained.cpp)

find_package(ONNX CONFIG QUIET)
if(ONNX_FOUND)
  deft_add_plugin(onnx SOURCES onnx/graph.cpp onnx/onnx.cpp
                  LIBRARIES deft_stored ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
endif()
