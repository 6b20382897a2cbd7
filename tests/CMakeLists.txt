pkg_check_modules(TESTING REQUIRED IMPORTED_TARGET criterion mpfr)

# The planted faults serve a program, benchmarks and tests.
file(GLOB fault_sources CONFIGURE_DEPENDS tools/planted/faults/*.c)
add_library(planted_faults STATIC ${fault_sources})
target_link_libraries(planted_faults PUBLIC shdiff_library)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC planted_faults PkgConfig::TESTING)
target_compile_definitions(test_support PRIVATE SHDIFF_SOURCE_DIR="${CMAKE_SOURCE_DIR}"
                                                SHDIFF_BUILD_DIR="${CMAKE_BINARY_DIR}")

# tools/NAME/ and bench/NAME/ are programs; every other folder is one Criterion suite, test_NAME.
file(GLOB programs CONFIGURE_DEPENDS LIST_DIRECTORIES true tools/* bench/*)
foreach(folder ${programs})
  file(GLOB program_sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(program_sources)
    get_filename_component(name ${folder} NAME)
    add_executable(${name} ${program_sources})
    target_link_libraries(${name} PRIVATE planted_faults)
  endif()
endforeach()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support tools bench fuzz)
foreach(folder ${folders})
  file(GLOB suite_sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(suite_sources)
    add_executable(test_${folder} ${suite_sources})
    target_link_libraries(test_${folder} PRIVATE test_support)
    add_test(NAME ${folder} COMMAND test_${folder} --jobs 2)
  endif()
endforeach()
include(fuzz/rules.cmake)
include(jit/rules.cmake)
