# The float32 build sits beside this one; mixing their headers and libraries corrupts memory.
find_package(Bullet REQUIRED CONFIG CONFIGS BulletConfig-float64.cmake)

deft_add_plugin(
  bullet
  SOURCES articulation.cpp bullet.cpp collisions.cpp geometry.cpp solver.cpp world.cpp
  USES deft::base
  LIBRARIES BulletDynamics-float64 BulletCollision-float64 LinearMath-float64)
target_include_directories(bullet_plugin SYSTEM PRIVATE ${BULLET_ROOT_DIR}/${BULLET_INCLUDE_DIRS})
target_link_directories(bullet_plugin PRIVATE ${BULLET_ROOT_DIR}/${BULLET_LIBRARY_DIRS})
target_compile_options(bullet_plugin PRIVATE ${BULLET_DEFINITIONS})
