# Installing, and the archive. The build folder and an installed deft have the same layout, and
# find_package accepts either.
include(CMakePackageConfigHelpers)

set(package lib/cmake/deft)
cmake_path(SET dependency_prefix NORMALIZE ${fmt_DIR}/../../..)
configure_file(cmake/deftConfig.cmake.in ${package}/deftConfig.cmake @ONLY)
configure_file(cmake/DeftPlugin.cmake ${package}/DeftPlugin.cmake COPYONLY)
write_basic_package_version_file(${package}/deftConfigVersion.cmake COMPATIBILITY SameMajorVersion)

# Dependencies are not bundled: they are found in the prefix itself, or else where they are now.
set_target_properties(deft PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(${plugin_targets} PROPERTIES INSTALL_RPATH "$ORIGIN/..")

install(TARGETS deft deft_core deft_testing EXPORT deft RUNTIME DESTINATION bin)
install(TARGETS ${plugin_targets} LIBRARY DESTINATION lib/deft)
foreach(data IN LISTS plugins ITEMS new_task)
  install(DIRECTORY ${DEFT_PLUGIN_DIRECTORY}/${data} DESTINATION lib/deft OPTIONAL)
endforeach()
install(DIRECTORY docs examples DESTINATION share/doc/deft)
install(FILES README.md CHANGELOG.md LICENSE environment.yml DESTINATION share/doc/deft)
install(FILES ${PROJECT_BINARY_DIR}/${package}/deftConfig.cmake
              ${PROJECT_BINARY_DIR}/${package}/deftConfigVersion.cmake cmake/DeftPlugin.cmake
        DESTINATION ${package})
install(EXPORT deft NAMESPACE deft:: FILE deftTargets.cmake DESTINATION ${package})
export(EXPORT deft NAMESPACE deft:: FILE ${PROJECT_BINARY_DIR}/${package}/deftTargets.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  include(CPack)
endif()
