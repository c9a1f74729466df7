find_package(protobuf REQUIRED CONFIG)

deft_add_plugin(tensorboard SOURCES tensorboard.cpp USES deft::run LIBRARIES Boost::headers protobuf::libprotobuf)
