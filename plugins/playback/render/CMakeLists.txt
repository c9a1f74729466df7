deft_add_plugin(render SOURCES ray_scene.cpp renderer.cpp USES deft::playback LIBRARIES deft_mesh_rays)
