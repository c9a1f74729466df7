deft_add_library(playback USES deft::run)
add_subdirectory(render)
add_subdirectory(video)
