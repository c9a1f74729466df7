add_library(deft_trackers STATIC color_model.cpp evidence.cpp outline.cpp picture.cpp silhouette.cpp
                                 two_way_tracker.cpp)
target_link_libraries(deft_trackers PUBLIC deft_mesh_rays)
set_target_properties(deft_trackers PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                               VISIBILITY_INLINES_HIDDEN ON)
deft_add_plugin(contours SOURCES contours.cpp LIBRARIES deft_trackers)

find_package(OpenCV 5 CONFIG QUIET COMPONENTS features geometry imgproc video)
if(OpenCV_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS texture/*.cpp)
  deft_add_plugin(texture SOURCES ${sources} LIBRARIES deft_trackers opencv_features opencv_geometry
                                                       opencv_imgproc opencv_video)
endif()
