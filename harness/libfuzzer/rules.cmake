option(SHDIFF_LIBFUZZER "Build shdiff_fuzzer, the libFuzzer entry; needs clang" OFF)

target_sources(shdiff_library PRIVATE harness/libfuzzer/fuzzer.c harness/libfuzzer/session.c)

# The example of shdiff.h. Without libFuzzer it is only compiled.
if(SHDIFF_LIBFUZZER)
  # Coverage of the reference and the judge would reward what no compiler sees.
  file(GLOB_RECURSE steering_sources backends/jit/*.c corpus/generator/*.c)
  set_property(SOURCE ${steering_sources} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  target_link_options(shdiff_library PUBLIC -fsanitize=fuzzer-no-link)

  add_executable(shdiff_fuzzer harness/libfuzzer/entry.c)
  add_executable(example_fuzzer EXCLUDE_FROM_ALL docs/examples/my_compiler.c)
  foreach(fuzzer shdiff_fuzzer example_fuzzer)
    target_compile_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${fuzzer} PRIVATE shdiff_library)
  endforeach()
else()
  add_library(example_fuzzer OBJECT harness/libfuzzer/entry.c docs/examples/my_compiler.c)
  target_link_libraries(example_fuzzer PRIVATE shdiff_library)
endif()
target_include_directories(example_fuzzer PRIVATE harness)
target_compile_options(example_fuzzer PRIVATE -Wno-missing-prototypes)
