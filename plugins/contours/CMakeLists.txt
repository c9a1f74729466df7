deft_add_plugin(contours SOURCES contours.cpp outline.cpp picture.cpp LIBRARIES deft_mesh_rays)
