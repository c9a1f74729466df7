find_package(OpenCV 5 CONFIG QUIET COMPONENTS dnn imgproc)
if(OpenCV_FOUND)
  deft_add_plugin(mediapipe SOURCES mediapipe.cpp USES deft::capture LIBRARIES opencv_dnn opencv_imgproc)
endif()
