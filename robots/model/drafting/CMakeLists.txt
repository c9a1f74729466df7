file(GLOB sources CONFIGURE_DEPENDS *.cpp)
deft_add_static_library(robot_drafting SOURCES ${sources} LIBRARIES deft::robot_model Boost::headers deft_mesh_rays)
