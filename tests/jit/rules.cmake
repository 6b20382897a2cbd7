# The whole of shdiff on the processor of these tests, for campaigns on emulated AVX-512.
add_executable(shdiff_emulated EXCLUDE_FROM_ALL ${CMAKE_SOURCE_DIR}/harness/main.c
               jit/processor.c jit/emulator.c jit/emulator_compute.c)
target_link_libraries(shdiff_emulated PRIVATE shdiff_library)
