# deft_add_plugin(NAME SOURCES file... [USES deft::library...] [LIBRARIES target...] [DATA folder...])
#
# Builds NAME.so in DEFT_PLUGIN_DIRECTORY, or else in plugins/ of the build folder. The files under
# DATA (recipes, a trained policy) are copied to the folder NAME beside it; where two folders have
# the same file, the first one's is taken. USES narrows what it sees of deft, by default deft::core.
function(deft_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES;DATA")
  if(NOT arg_USES)
    set(arg_USES deft::core)
  endif()
  set(directory ${CMAKE_BINARY_DIR}/plugins)
  if(DEFT_PLUGIN_DIRECTORY)
    set(directory ${DEFT_PLUGIN_DIRECTORY})
  endif()

  add_library(${name}_plugin MODULE ${arg_SOURCES})
  target_link_libraries(${name}_plugin PRIVATE ${arg_USES} ${arg_LIBRARIES})
  # With no build type chosen, Eigen would run unoptimised, which is far slower.
  target_compile_options(${name}_plugin BEFORE PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  set_target_properties(
    ${name}_plugin
    PROPERTIES PREFIX ""
               OUTPUT_NAME ${name}
               LIBRARY_OUTPUT_DIRECTORY ${directory}
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON)
  if(arg_DATA)
    # A target of their own: among the sources, a mesh named .obj would go to the linker.
    _deft_copy_data(${name}_data ${directory}/${name} ${arg_DATA})
    add_dependencies(${name}_plugin ${name}_data)
  endif()
  set_property(GLOBAL APPEND PROPERTY DEFT_PLUGINS ${name})
endfunction()

function(_deft_copy_data target destination)
  set(copies)
  foreach(folder IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
    foreach(file IN LISTS files)
      if(NOT ${destination}/${file} IN_LIST copies)
        add_custom_command(
          OUTPUT ${destination}/${file}
          COMMAND ${CMAKE_COMMAND} -E copy ${folder}/${file} ${destination}/${file}
          DEPENDS ${folder}/${file}
          VERBATIM)
        list(APPEND copies ${destination}/${file})
      endif()
    endforeach()
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${copies})
endfunction()
