# deft_add_plugin(NAME SOURCES file... [LIBRARIES target...] [DATA folder...])
#
# Builds NAME.so in DEFT_PLUGIN_DIRECTORY, or else in plugins/ of the build folder. The files under
# DATA (recipes, a trained policy) are copied to the folder NAME beside it.
function(deft_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DATA")
  set(directory ${CMAKE_BINARY_DIR}/plugins)
  if(DEFT_PLUGIN_DIRECTORY)
    set(directory ${DEFT_PLUGIN_DIRECTORY})
  endif()

  set(copies)
  foreach(folder IN LISTS arg_DATA)
    cmake_path(ABSOLUTE_PATH folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
    foreach(file IN LISTS files)
      set(copy ${directory}/${name}/${file})
      add_custom_command(
        OUTPUT ${copy}
        COMMAND ${CMAKE_COMMAND} -E copy ${folder}/${file} ${copy}
        DEPENDS ${folder}/${file}
        VERBATIM)
      list(APPEND copies ${copy})
    endforeach()
  endforeach()

  add_library(${name}_plugin MODULE ${arg_SOURCES})
  if(copies)
    # A target of their own: among the sources, a mesh named .obj would go to the linker.
    add_custom_target(${name}_data DEPENDS ${copies})
    add_dependencies(${name}_plugin ${name}_data)
  endif()
  target_link_libraries(${name}_plugin PRIVATE deft::core ${arg_LIBRARIES})
  set_target_properties(
    ${name}_plugin
    PROPERTIES PREFIX ""
               OUTPUT_NAME ${name}
               LIBRARY_OUTPUT_DIRECTORY ${directory}
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON)
  set_property(GLOBAL APPEND PROPERTY DEFT_PLUGIN_TARGETS ${name}_plugin)
endfunction()
