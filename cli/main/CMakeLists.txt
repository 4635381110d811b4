add_executable(kfade-completion completion_main.c)
target_link_libraries(kfade-completion PRIVATE kfade_batch)
set_target_properties(kfade-completion PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${CMAKE_CURRENT_BINARY_DIR})

foreach(verb render compare)
    set(program kfade-${verb})
    add_executable(${program} ${verb}_main.c)
    target_link_libraries(${program} PRIVATE kfade_batch)
    install(TARGETS ${program})

    add_custom_command(OUTPUT ${program}.bash _${program} DEPENDS kfade-completion
                       COMMAND kfade-completion bash ${program} > ${program}.bash
                       COMMAND kfade-completion zsh ${program} > _${program})
    add_custom_target(${program}-completion ALL DEPENDS ${program}.bash _${program})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.bash RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    # Debian's zsh looks in site-functions under /usr/local, and in vendor-completions under /usr.
    foreach(directory site-functions vendor-completions)
        install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_${program}
                DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${directory})
    endforeach()
endforeach()

pkg_check_modules(RASTERIZER REQUIRED IMPORTED_TARGET poppler-glib>=0.82 librsvg-2.0>=2.52)
add_executable(rasterizer rasterizer_main.c)
target_link_libraries(rasterizer PRIVATE kfade_format_svg PkgConfig::RASTERIZER)
set_target_properties(rasterizer PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/lib/kfade)
install(TARGETS rasterizer DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/kfade)
