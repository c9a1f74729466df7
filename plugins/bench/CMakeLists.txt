add_library(deft_stage STATIC stage.cpp)
target_link_libraries(deft_stage PUBLIC deft::core)
target_include_directories(deft_stage INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(deft_stage PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

deft_add_plugin(bench SOURCES cases.cpp inputs.cpp suite.cpp LIBRARIES deft_child deft_stage)
