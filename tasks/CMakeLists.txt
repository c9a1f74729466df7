file(GLOB die_sources CONFIGURE_DEPENDS die_reorientation/*.cpp)
deft_add_plugin(die_reorientation SOURCES ${die_sources} DATA die_reorientation/data)
