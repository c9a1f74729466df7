deft_add_library(capture USES deft::demos deft::camera deft::playback deft::support)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
deft_add_plugin(capture SOURCES ${sources} USES deft::capture LIBRARIES Boost::headers DATA data)
add_subdirectory(dexycb)
add_subdirectory(mediapipe)
add_subdirectory(trackers)
