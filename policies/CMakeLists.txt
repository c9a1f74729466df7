find_package(Torch REQUIRED CONFIG)

add_subdirectory(nn)

file(GLOB learning_sources CONFIGURE_DEPENDS ppo/*.cpp dagger/teachers.cpp)
list(FILTER learning_sources EXCLUDE REGEX "/ppo\\.cpp$")
deft_add_static_library(learning SOURCES ${learning_sources} LIBRARIES deft::run deft::student deft_nn)
target_include_directories(deft_learning PRIVATE .)

add_subdirectory(dagger)
deft_add_plugin(ppo SOURCES ppo/ppo.cpp USES deft::run LIBRARIES deft_learning)
deft_add_plugin(baselines SOURCES baselines/dapg.cpp baselines/imitation.cpp baselines/maniptrans.cpp
                USES deft::run LIBRARIES deft_learning)
deft_add_plugin(replay SOURCES baselines/replay.cpp baselines/untrained.cpp USES deft::run)

find_package(ONNX CONFIG QUIET)
if(ONNX_FOUND)
  deft_add_plugin(onnx SOURCES onnx/graph.cpp onnx/onnx.cpp USES deft::run
                  LIBRARIES deft_stored ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
  target_include_directories(onnx_plugin PRIVATE .)
endif()
