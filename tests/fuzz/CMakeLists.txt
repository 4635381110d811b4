# With KFADE_SANITIZE=fuzzer-no-link,... these are libFuzzer programs, and CTest gives each a
# short, seeded run. For a long one: build/bin/NAME_fuzz -max_total_time=300 CORPUS_DIR seeds/NAME
if(NOT KFADE_SANITIZE MATCHES fuzzer-no-link)
    return()
endif()

file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.c)
foreach(file ${fuzzers})
    string(REPLACE _fuzz.c "" name ${file})
    add_executable(${name}_fuzz ${name}_fuzz.c)
    target_link_libraries(${name}_fuzz PRIVATE kfade_batch PkgConfig::TESTING)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_test(NAME fuzz_${name} COMMAND ${name}_fuzz -seed=1 -runs=20000 -max_len=2000 ${name}
             ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
    set_tests_properties(fuzz_${name} PROPERTIES ENVIRONMENT "${environment}" LABELS fuzz
                         COST 50)
endforeach()
