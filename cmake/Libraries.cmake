# deft_add_library(NAME [USES deft::library...] [LIBRARIES target...])
#
# One of deft's installed libraries, deft::NAME, from include/ and src/ of the current folder. It
# sees the headers of those that it USES and no others, which is what keeps the layers apart.
# LIBRARIES are other projects', and stay private.
function(deft_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  set(target deft_${name})
  file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
  if(sources)
    set(scope PUBLIC)
    add_library(${target} SHARED ${sources})
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    if(NOT DEFT_SANITIZE) # Clang leaves a sanitizer's own symbols to the program.
      target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
    # Dependencies are not bundled: they are found in the prefix itself, or else where they are now.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN")
  else()
    set(scope INTERFACE)
    add_library(${target} INTERFACE)
  endif()
  add_library(deft::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(${target} ${scope} ${arg_USES})
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:include>)
  target_link_libraries(deft_core INTERFACE ${target})
  install(TARGETS ${target} EXPORT deft LIBRARY DESTINATION lib)
  install(DIRECTORY include/ DESTINATION include)
endfunction()

# deft_add_static_library(NAME SOURCES file... LIBRARIES target...)
#
# Code that several plugins link into themselves, deft_NAME, with its headers in the current folder.
# It is not installed, and its dependencies load only with those plugins.
function(deft_add_static_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(deft_${name} STATIC ${arg_SOURCES})
  target_link_libraries(deft_${name} PUBLIC ${arg_LIBRARIES})
  target_include_directories(deft_${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(deft_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# What users link: all of the installed libraries. deft::testing is the name that tests link it by.
add_library(deft_core INTERFACE)
add_library(deft_testing INTERFACE)
target_link_libraries(deft_testing INTERFACE deft_core)
foreach(name core testing)
  add_library(deft::${name} ALIAS deft_${name})
  set_target_properties(deft_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()
