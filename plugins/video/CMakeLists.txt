deft_add_plugin(video SOURCES ffmpeg.cpp)
