cmake_minimum_required(VERSION 4.4)
project(kfade VERSION 1.2.0 LANGUAGES C
        DESCRIPTION "Fade videos and golden frames from pictures")

# Clang is only for the sanitizers, the fuzzers and the linters.
if(NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
    message(FATAL_ERROR "kfade requires GCC 16 or later, but ${CMAKE_C_COMPILER} is "
            "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Set CC to a newer compiler, and "
            "delete ${PROJECT_BINARY_DIR}/CMakeCache.txt.")
endif()

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(KFADE_EGL "Get the GL context from EGL even if OSMesa is present" OFF)
option(KFADE_WERROR "Treat warnings as errors" OFF)
option(KFADE_TESTS "Build the tests" OFF)
set(KFADE_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The programs find their modules in ../lib/kfade, in the build tree as in an install.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE KF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    -ffunction-sections -fdata-sections $<$<BOOL:${KFADE_WERROR}>:-Werror>)
# In C an enumeration constant is an int; only C++ deprecates mixing one with a float.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-enum-float-conversion>)
# A library that a program never calls must not cost it the time to load.
add_link_options(LINKER:--as-needed,--gc-sections)
if(KFADE_SANITIZE)
    add_compile_options(-fsanitize=${KFADE_SANITIZE} -fno-sanitize-recover=all -g1)
    add_link_options(-fsanitize=${KFADE_SANITIZE})
    if(KFADE_SANITIZE MATCHES fuzzer-no-link)
        add_compile_options(
            -fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/tests/support/coverage-ignorelist.txt)
    endif()
else()
    # The specs file of conda-forge's GCC adds its own lib directory as an RPATH, which would end up
    # in the package and shadow the system's libraries. builtin.specs has GCC's defaults.
    execute_process(COMMAND ${CMAKE_C_COMPILER} "-###" -xc /dev/null ERROR_VARIABLE link_command)
    if(CMAKE_C_COMPILER_ID STREQUAL GNU AND link_command MATCHES "conda.* -rpath ")
        add_link_options(-specs=builtin.specs)
    endif()
endif()

add_subdirectory(src)
add_subdirectory(cli)
if(KFADE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

foreach(section 1 3 7)
    install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
            FILES_MATCHING PATTERN "*.${section}")
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kfade maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core)
# Where libheif's HEVC decoder is a package of its own, it may be only suggested.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libheif-plugin-libde265)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "parallel, fonts-noto-core, fonts-noto-cjk, fonts-noto-color-emoji")
if(kfade_context STREQUAL egl)
    # libEGL loads these by name, so dpkg-shlibdeps cannot see them.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libegl-mesa0, libgl1-mesa-dri")
endif()
include(CPack)
