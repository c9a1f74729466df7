deft_add_library(network USES deft::base)

# Runs a stored policy without LibTorch, so that evaluation starts at once.
deft_add_static_library(stored SOURCES model.cpp stored.cpp LIBRARIES deft::network deft::camera)
deft_add_plugin(mlp SOURCES policies.cpp USES deft::base LIBRARIES deft_stored)

deft_add_static_library(nn SOURCES footprint.cpp mlp.cpp mlp_network.cpp optimizer.cpp point_net.cpp storage.cpp
                        LIBRARIES deft_stored)
target_link_libraries(deft_nn PRIVATE torch)
set_source_files_properties(mlp.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# -O3 vectorises the pool. Its instruction set is chosen before ThreadSanitizer has started.
set_source_files_properties(point_net.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=thread")
deft_add_plugin(networks SOURCES networks.cpp USES deft::network LIBRARIES deft_nn torch)
