add_subdirectory(demos)
add_subdirectory(rewards)
add_subdirectory(student)
add_subdirectory(tracking)

file(GLOB die_sources CONFIGURE_DEPENDS die_reorientation/*.cpp)
deft_add_plugin(die_reorientation SOURCES ${die_sources} USES deft::base DATA die_reorientation/data)

foreach(task pick_up tool_use peg_insertion in_hand_rotation in_hand_translation handover)
  file(GLOB sources CONFIGURE_DEPENDS ${task}/*.cpp)
  deft_add_plugin(${task} SOURCES ${sources} USES deft::tracking DATA ${task}/data tracking/recipes tracking/data)
endforeach()
deft_add_plugin(follow SOURCES follow/follow.cpp USES deft::tracking DATA follow/data tracking/recipes)
