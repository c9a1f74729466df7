deft_add_plugin(render SOURCES ray_scene.cpp renderer.cpp LIBRARIES deft_mesh_rays)
