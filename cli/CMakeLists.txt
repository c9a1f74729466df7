find_package(CLI11 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(deft ${sources})
add_executable(deft::deft ALIAS deft)
target_link_libraries(deft PRIVATE deft::core CLI11::CLI11)
target_compile_definitions(deft PRIVATE DEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(deft PRIVATE -O0) # Nothing here is hot, and CLI11 is slow to optimise.
