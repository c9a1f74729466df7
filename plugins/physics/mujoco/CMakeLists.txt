find_package(mujoco CONFIG QUIET GLOBAL)
if(mujoco_FOUND)
  if(DEFT_SANITIZE MATCHES address)
    # Leaves out a header that expects a MuJoCo that clang built with the same sanitizer.
    target_compile_definitions(mujoco::mujoco INTERFACE MUJOCO_INCLUDE_MJSAN_H_)
  endif()
  deft_add_plugin(mujoco SOURCES model.cpp mujoco.cpp USES deft::base LIBRARIES mujoco::mujoco)
endif()
