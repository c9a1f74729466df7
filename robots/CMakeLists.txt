deft_add_plugin(shadow_hand SOURCES shadow_hand/shadow_hand.cpp)
deft_add_plugin(fr3_sharpa SOURCES fr3_sharpa/arm.cpp fr3_sharpa/hand.cpp fr3_sharpa/fr3_sharpa.cpp)

find_package(console_bridge REQUIRED CONFIG)
find_package(tinyxml2 REQUIRED CONFIG)
find_package(urdfdom REQUIRED CONFIG)
file(GLOB urdf_sources CONFIGURE_DEPENDS urdf/*.cpp)
deft_add_plugin(urdf SOURCES ${urdf_sources} LIBRARIES urdfdom::urdfdom_model console_bridge::console_bridge
                Boost::headers deft_mesh_rays tinyxml2::tinyxml2)
