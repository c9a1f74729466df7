deft_add_plugin(video SOURCES program.cpp reader.cpp writer.cpp USES deft::playback deft::support LIBRARIES deft_child)
