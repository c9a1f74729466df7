file(GLOB sources CONFIGURE_DEPENDS src/*.cpp services/src/*.cpp)
add_library(deft_core SHARED ${sources})
add_library(deft::core ALIAS deft_core)
set_target_properties(deft_core PROPERTIES OUTPUT_NAME deft)
target_include_directories(deft_core PUBLIC include services/include)
target_compile_features(deft_core PUBLIC cxx_std_20)
# Fixing Eigen's alignment keeps shared types the same under a plugin's -march flags.
target_compile_definitions(deft_core PUBLIC EIGEN_MAX_ALIGN_BYTES=16 PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_options(deft_core PRIVATE -fno-semantic-interposition)
target_link_libraries(
  deft_core
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers TBB::tbb ${CMAKE_DL_LIBS})
