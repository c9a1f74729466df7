file(GLOB sources CONFIGURE_DEPENDS src/*.cpp services/src/*.cpp testing/src/*.cpp)
add_library(deft_core SHARED ${sources})
add_library(deft::core ALIAS deft_core)
set_target_properties(deft_core PROPERTIES OUTPUT_NAME deft EXPORT_NAME core)
target_include_directories(
  deft_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/services/include> $<INSTALL_INTERFACE:include>
  PRIVATE testing/include)
target_compile_features(deft_core PUBLIC cxx_std_20)
# Fixing Eigen's alignment keeps shared types the same under a plugin's -march flags.
target_compile_definitions(deft_core PUBLIC EIGEN_MAX_ALIGN_BYTES=16 PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_options(deft_core PRIVATE -fno-semantic-interposition)
target_link_libraries(
  deft_core
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers TBB::tbb ${CMAKE_DL_LIBS})
# The conda linker looks for the libraries of libraries only where it is told.
target_link_options(deft_core PUBLIC LINKER:-rpath-link,$<TARGET_FILE_DIR:fmt::fmt>)

# oneTBB is not built for ThreadSanitizer, so this file is left out and tells it what the pool does.
if(DEFT_SANITIZE STREQUAL "thread")
  set_source_files_properties(src/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                                                         COMPILE_DEFINITIONS DEFT_THREAD_SANITIZER)
endif()

add_library(deft_testing INTERFACE)
add_library(deft::testing ALIAS deft_testing)
set_target_properties(deft_testing PROPERTIES EXPORT_NAME testing)
target_include_directories(deft_testing INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/testing/include>)
target_link_libraries(deft_testing INTERFACE deft_core)
