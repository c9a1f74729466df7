find_package(mujoco CONFIG QUIET GLOBAL)
if(mujoco_FOUND)
  deft_add_plugin(mujoco SOURCES model.cpp mujoco.cpp LIBRARIES mujoco::mujoco)
endif()
