add_library(kfade SHARED host_state.c kfade.c quad.c)
target_link_libraries(kfade PRIVATE kfade_gl)
target_sources(kfade PUBLIC FILE_SET HEADERS FILES kfade.h)
set_target_properties(kfade PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS kfade EXPORT kfade FILE_SET HEADERS)

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/kfade)
install(EXPORT kfade FILE kfade-config.cmake NAMESPACE kfade:: DESTINATION ${package_directory})
write_basic_package_version_file(kfade-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kfade-config-version.cmake DESTINATION ${package_directory})

# Relative paths stay right under `cmake --install --prefix` and in a package.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(kfade.pc.in kfade.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kfade.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
