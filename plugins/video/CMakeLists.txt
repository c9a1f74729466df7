deft_add_plugin(video SOURCES program.cpp reader.cpp writer.cpp LIBRARIES deft_child)
