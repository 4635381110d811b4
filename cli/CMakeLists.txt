file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX _main.c$)
add_library(kfade_cli STATIC ${sources})
target_link_libraries(kfade_cli PUBLIC kfade_core)
target_include_directories(kfade_cli INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(kfade-completion completion_main.c)
target_link_libraries(kfade-completion PRIVATE kfade_cli)
set_target_properties(kfade-completion PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${CMAKE_CURRENT_BINARY_DIR})

foreach(verb render compare)
    set(program kfade-${verb})
    add_executable(${program} ${verb}_main.c)
    target_link_libraries(${program} PRIVATE kfade_cli)
    install(TARGETS ${program})

    add_custom_command(OUTPUT ${program}.bash _${program} DEPENDS kfade-completion
                       COMMAND kfade-completion bash ${program} > ${program}.bash
                       COMMAND kfade-completion zsh ${program} > _${program})
    add_custom_target(${program}-completion ALL DEPENDS ${program}.bash _${program})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.bash RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    # Debian's zsh looks in site-functions under /usr/local, and in vendor-completions under /usr.
    foreach(folder site-functions vendor-completions)
        install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_${program}
                DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
    endforeach()
endforeach()
