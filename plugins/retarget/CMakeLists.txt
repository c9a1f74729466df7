deft_add_library(retargeting USES deft::demos deft::playback deft::support)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
deft_add_plugin(retarget SOURCES ${sources} USES deft::demos)
