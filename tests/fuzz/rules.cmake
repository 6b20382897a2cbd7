# libFuzzer programs for the readers of users' files; docs/inputs.md shows how to build and run them.
# In any other build they are only compiled, and the corpus suite runs a few seeded rounds instead.
add_library(fuzz_support STATIC fuzz/exercise.c)
target_link_libraries(fuzz_support PUBLIC shdiff_library)
foreach(reader spirv inputs amber known)
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz_${reader} fuzz/${reader}.c)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${reader} OBJECT fuzz/${reader}.c)
  endif()
  target_link_libraries(fuzz_${reader} PRIVATE fuzz_support)
endforeach()
target_link_libraries(test_corpus PRIVATE fuzz_support)

# Clang's check of indirect calls reads the bytes before a function, and JIT code starts its page.
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  target_compile_options(shdiff_library PRIVATE -fno-sanitize=function)
endif()
