find_package(Torch REQUIRED CONFIG)

add_library(deft_learning STATIC ppo/network.cpp ppo/agent.cpp ppo/learner.cpp ppo/optimizer.cpp ppo/rollout.cpp
                                 ppo/ppo_trainer.cpp)
target_link_libraries(deft_learning PUBLIC deft::core PRIVATE torch)
set_source_files_properties(ppo/network.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(deft_learning INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(deft_learning PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

deft_add_plugin(ppo SOURCES ppo/ppo.cpp LIBRARIES deft_learning)
deft_add_plugin(mlp SOURCES mlp/mlp.cpp)
deft_add_plugin(baselines SOURCES baselines/dapg.cpp baselines/imitation.cpp baselines/maniptrans.cpp
                LIBRARIES deft_learning)
deft_add_plugin(replay SOURCES baselines/replay.cpp)
