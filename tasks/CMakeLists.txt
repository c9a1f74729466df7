file(GLOB die_sources CONFIGURE_DEPENDS die_reorientation/*.cpp)
deft_add_plugin(die_reorientation SOURCES ${die_sources} DATA die_reorientation/data)

# What the tasks from demonstrations share.
file(GLOB tracking_sources CONFIGURE_DEPENDS tracking/*.cpp)
add_library(deft_tracking STATIC ${tracking_sources})
target_link_libraries(deft_tracking PUBLIC deft::core)
target_include_directories(deft_tracking INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(deft_tracking PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                               VISIBILITY_INLINES_HIDDEN ON)

foreach(task pick_up tool_use peg_insertion in_hand_rotation in_hand_translation handover)
  file(GLOB sources CONFIGURE_DEPENDS ${task}/*.cpp)
  deft_add_plugin(${task} SOURCES ${sources} LIBRARIES deft_tracking DATA ${task}/data tracking/data)
endforeach()
