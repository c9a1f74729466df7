find_package(embree 4 REQUIRED CONFIG)

deft_add_plugin(render SOURCES ray_scene.cpp renderer.cpp LIBRARIES embree)
