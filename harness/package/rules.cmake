# What `cmake --install` and CPack deliver: the program, its manual, and shdiff.h with its library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})

# It exports shdiff.h alone, so the compiler that links it may bring its own SPIRV-Tools or glslang.
add_library(shdiff_shared SHARED harness/shdiff.c harness/libfuzzer/fuzzer.c harness/cli/dispatch.c)
target_link_libraries(shdiff_shared PRIVATE shdiff_library)
target_link_options(shdiff_shared PRIVATE LINKER:--version-script=${here}/exports.map)
target_include_directories(shdiff_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(shdiff_shared PROPERTIES OUTPUT_NAME shdiff EXPORT_NAME shdiff
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The compiler's C++ runtime may be newer than that of the machine which gets the package.
option(SHDIFF_STATIC_RUNTIME "Link the C++ runtime statically" OFF)
if(SHDIFF_STATIC_RUNTIME)
  foreach(target shdiff shdiff_shared)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                        LINKER:--exclude-libs=libstdc++.a:libgcc_eh.a)
  endforeach()
endif()

add_custom_command(OUTPUT generated/shdiff.1 generated/completion
                   COMMAND shdiff --manual > generated/shdiff.1
                   COMMAND shdiff --completion > generated/completion
                   DEPENDS shdiff)
add_custom_target(installable ALL DEPENDS generated/shdiff.1 generated/completion shdiff_shared)

file(RELATIVE_PATH pkgconfig_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(${here}/shdiff.pc.in generated/shdiff.pc @ONLY)
write_basic_package_version_file(generated/shdiff-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)

set(generated ${CMAKE_BINARY_DIR}/generated)
install(TARGETS shdiff)
install(TARGETS shdiff_shared EXPORT shdiff-config)
install(EXPORT shdiff-config NAMESPACE shdiff:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shdiff)
install(FILES ${generated}/shdiff-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/shdiff)
install(FILES ${generated}/shdiff.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES harness/shdiff.h TYPE INCLUDE)
install(FILES ${generated}/shdiff.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/completion RENAME shdiff
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY corpus/shaders DESTINATION ${CMAKE_INSTALL_DATADIR}/shdiff)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The shdiff maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs shaders on a reference that knows which results Vulkan allows, holds compilers and\ndrivers to them, and reduces what it finds.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mesa-vulkan-drivers, spirv-tools, glslang-tools")
include(CPack)
