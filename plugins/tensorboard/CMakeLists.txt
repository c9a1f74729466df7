find_package(protobuf REQUIRED CONFIG)

deft_add_plugin(tensorboard SOURCES tensorboard.cpp LIBRARIES Boost::headers protobuf::libprotobuf)
