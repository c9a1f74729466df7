deft_add_plugin(fingertip_force SOURCES fingertip_force/fingertip_force.cpp)
deft_add_plugin(object_pose SOURCES object_pose/object_pose.cpp)

file(GLOB depth_sources CONFIGURE_DEPENDS depth_point_cloud/*.cpp)
deft_add_plugin(depth_point_cloud SOURCES ${depth_sources} LIBRARIES deft_mesh_rays)
