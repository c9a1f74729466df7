deft_add_plugin(retarget SOURCES arm.cpp equations.cpp hand_fit.cpp placement.cpp retarget.cpp time_warp.cpp)
