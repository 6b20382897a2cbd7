# The reference's loops over lanes are written for the compiler to vectorise. No floating-point
# exception is ever looked at, so it may compute both sides of a choice.
file(GLOB_RECURSE reference_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
set_source_files_properties(${reference_sources} PROPERTIES COMPILE_OPTIONS
  "-fno-trapping-math;-Wno-missing-field-initializers;$<$<C_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fno-thread-jumps;-fno-tree-pre;-fno-tree-sink;--param=vect-epilogues-nomask=0>")
