# Every recipe loads this library, so it must stay light.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
deft_add_plugin(inputs SOURCES ${sources} USES deft::run deft::demos deft::robot_model LIBRARIES Boost::headers)
