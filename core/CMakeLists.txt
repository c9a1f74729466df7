deft_add_library(base LIBRARIES Boost::headers TBB::tbb ${CMAKE_DL_LIBS})
set_target_properties(deft_base PROPERTIES OUTPUT_NAME deft)
target_compile_features(deft_base PUBLIC cxx_std_23)
# Fixing Eigen's alignment keeps shared types the same under a plugin's -march flags.
target_compile_definitions(deft_base PUBLIC EIGEN_MAX_ALIGN_BYTES=16 PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(deft_base PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
# The conda linker looks for the libraries of libraries only where it is told.
target_link_options(deft_base PUBLIC LINKER:-rpath-link,$<TARGET_FILE_DIR:fmt::fmt>)

# oneTBB is not built for ThreadSanitizer, so this file is left out and tells it what the pool does.
if(DEFT_SANITIZE STREQUAL "thread")
  set_source_files_properties(src/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                                                         COMPILE_DEFINITIONS DEFT_THREAD_SANITIZER)
endif()

add_subdirectory(run)
add_subdirectory(testing)
