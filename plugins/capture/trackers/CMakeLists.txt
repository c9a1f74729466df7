deft_add_static_library(
  trackers
  SOURCES color_model.cpp evidence.cpp outline.cpp picture.cpp silhouette.cpp two_way_tracker.cpp
  LIBRARIES deft::capture deft_mesh_rays)
deft_add_plugin(contours SOURCES contours.cpp USES deft::capture LIBRARIES deft_trackers)

find_package(OpenCV 5 CONFIG QUIET COMPONENTS features geometry imgproc video)
if(OpenCV_FOUND)
  file(GLOB sources CONFIGURE_DEPENDS texture/*.cpp)
  deft_add_plugin(texture SOURCES ${sources} USES deft::capture
                  LIBRARIES deft_trackers opencv_features opencv_geometry opencv_imgproc opencv_video)
endif()
