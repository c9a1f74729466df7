find_package(Torch REQUIRED CONFIG)

file(GLOB learning_sources CONFIGURE_DEPENDS nn/*.cpp ppo/*.cpp dagger/*.cpp)
list(FILTER learning_sources EXCLUDE REGEX "/(mlp|stored|ppo|dagger)\\.cpp$")
deft_add_static_library(learning SOURCES ${learning_sources} LIBRARIES deft::run deft::camera)
target_link_libraries(deft_learning PRIVATE torch)
target_include_directories(deft_learning PRIVATE .)
set_source_files_properties(nn/network.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# -O3 vectorises the pool. Its instruction set is chosen before ThreadSanitizer has started.
set_source_files_properties(dagger/point_net.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=thread")

# Runs a stored network without LibTorch.
deft_add_static_library(stored SOURCES nn/stored.cpp LIBRARIES deft::camera)

add_subdirectory(dagger)
deft_add_plugin(ppo SOURCES ppo/ppo.cpp USES deft::run LIBRARIES deft_learning)
deft_add_plugin(mlp SOURCES nn/mlp.cpp USES deft::base LIBRARIES deft_stored)
deft_add_plugin(baselines SOURCES baselines/dapg.cpp baselines/imitation.cpp baselines/maniptrans.cpp
                USES deft::run LIBRARIES deft_learning)
deft_add_plugin(replay SOURCES baselines/replay.cpp baselines/untrained.cpp USES deft::run)

find_package(ONNX CONFIG QUIET)
if(ONNX_FOUND)
  deft_add_plugin(onnx SOURCES onnx/graph.cpp onnx/onnx.cpp USES deft::run
                  LIBRARIES deft_stored ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
endif()
