find_package(mujoco CONFIG QUIET GLOBAL)
if(mujoco_FOUND)
  if(DEFT_SANITIZE MATCHES address)
    # MuJoCo's headers would otherwise expect a MuJoCo that clang built with the same sanitizer.
    target_compile_options(mujoco::mujoco INTERFACE -U__SANITIZE_ADDRESS__)
  endif()
  deft_add_plugin(mujoco SOURCES model.cpp mujoco.cpp LIBRARIES mujoco::mujoco)
endif()
