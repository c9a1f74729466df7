add_library(deft_child STATIC child.cpp)
target_link_libraries(deft_child PUBLIC deft::core)
target_include_directories(deft_child INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(deft_child PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
