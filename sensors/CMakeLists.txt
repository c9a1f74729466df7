add_subdirectory(camera)

deft_add_plugin(fingertip_force SOURCES fingertip_force/fingertip_force.cpp USES deft::base)
deft_add_plugin(object_pose SOURCES object_pose/object_pose.cpp USES deft::base)

file(GLOB depth_sources CONFIGURE_DEPENDS depth_point_cloud/*.cpp)
deft_add_plugin(depth_point_cloud SOURCES ${depth_sources} USES deft::camera LIBRARIES deft_mesh_rays)
