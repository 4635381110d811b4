# Lowest first. A folder may include only those before it, which tests/includes.sh checks.
set(folders base format overlay png job timeline source render output compare run)

add_library(kfade_core STATIC)
pkg_check_modules(CORE REQUIRED IMPORTED_TARGET glib-2.0>=2.70 jansson libpng libisal libdeflate
                  libxxhash lcms2>=2.14 zimg>=3.0)
target_link_libraries(kfade_core PUBLIC kfade_gl PkgConfig::CORE Threads::Threads
                      ${CMAKE_DL_LIBS} m)

# Adds files of the calling folder, by name or pattern, to the programs.
function(add_core)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    target_sources(kfade_core PRIVATE ${sources})
endfunction()

# See base/module.h.
function(add_module name)
    cmake_parse_arguments(module "" "" "PACKAGES;SOURCES;LIBRARIES" ${ARGN})
    add_library(kfade_${name} MODULE ${module_SOURCES})
    target_link_libraries(kfade_${name} PRIVATE ${module_LIBRARIES} kfade_core)
    if(module_PACKAGES)
        pkg_check_modules(module_${name} REQUIRED IMPORTED_TARGET ${module_PACKAGES})
        target_link_libraries(kfade_${name} PRIVATE PkgConfig::module_${name})
    endif()
    if(NOT KFADE_SANITIZE)
        target_link_options(kfade_${name} PRIVATE LINKER:-z,defs)
    endif()
    set_target_properties(kfade_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kfade)
    install(TARGETS kfade_${name} DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/kfade)
endfunction()

# Adds the calling folder's own files to the programs, and then its subfolders.
function(add_core_tree)
    add_core(*.c)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list ${lists})
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()

foreach(folder ${folders})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    else()
        add_core(${folder}/*.c)
    endif()
endforeach()

# GCC would turn the last choice in the Paeth loop into a branch that cannot be predicted.
set_source_files_properties(png/filter.c PROPERTIES COMPILE_OPTIONS
                            $<$<C_COMPILER_ID:GNU>:-fno-split-paths>)
