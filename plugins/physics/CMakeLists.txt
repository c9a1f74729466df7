add_subdirectory(bullet)
add_subdirectory(mujoco)
add_subdirectory(simd)
