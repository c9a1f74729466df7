file(GLOB sources CONFIGURE_DEPENDS *.cpp)
deft_add_plugin(capture SOURCES ${sources})
