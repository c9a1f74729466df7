find_package(console_bridge REQUIRED CONFIG)
find_package(tinyxml2 REQUIRED CONFIG)
find_package(urdfdom REQUIRED CONFIG)

deft_add_plugin(
  urdf
  SOURCES urdf.cpp urdf_file.cpp urdf_text.cpp
  USES deft::robot_model
  LIBRARIES deft_robot_drafting console_bridge::console_bridge tinyxml2::tinyxml2 urdfdom::urdfdom_model)
