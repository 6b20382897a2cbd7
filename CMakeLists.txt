cmake_minimum_required(VERSION 4.4)
project(shdiff VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Differential testing and fuzzing for shader compilers")

option(SHDIFF_WERROR "Treat warnings as errors" OFF)
option(SHDIFF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SHDIFF_TESTS "Build the tests, their tools and the benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "shdiff needs GCC 16 or Clang 22, and this is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}; set CC and CXX")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1") # assertions stay: a wrong verdict is worse than a stop
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

# The reference's bounds count every rounding, so the C compiler may not fuse any.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-semantic-interposition
                    -Wall -Wextra -Wshadow -Wformat=2 -Wundef
                    
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wwrite-strings>)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>) # as glslang and SPIRV-Tools are built
add_compile_definitions(_GNU_SOURCE SHDIFF_VERSION="${PROJECT_VERSION}")
if(SHDIFF_WERROR)
  add_compile_options(-Werror)
endif()
if(SHDIFF_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

set(SHDIFF_COMPILER_PREFIX "" CACHE PATH "Where the SPIRV-Tools and glslang to link are installed")
list(PREPEND CMAKE_PREFIX_PATH ${SHDIFF_COMPILER_PREFIX})
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
find_package(Zydis REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  jansson libpng libxxhash spirv-cross-c-shared sqlite3)

# Writes a list of one X(name) for each match, so that a new command or backend is one new file.
function(write_registry output pattern)
  file(GLOB matches CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} ${pattern})
  string(REPLACE "*" "([a-z_]+)" expression ${pattern})
  list(TRANSFORM matches REPLACE ${expression} "X(\\1)\n")
  string(JOIN "" rows ${matches})
  file(CONFIGURE OUTPUT generated/${output} CONTENT "${rows}#undef X\n")
endfunction()
write_registry(commands.def harness/commands/*.c)
write_registry(backends.def backends/*/backend.c)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     core/*.c core/*.cpp backends/*.c corpus/*.c reducers/*.c reports/*.c harness/*.c)
list(FILTER sources EXCLUDE REGEX "harness/(main\\.c|libfuzzer/)")
add_library(shdiff_library STATIC ${sources})

target_include_directories(shdiff_library PUBLIC ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR}/generated)
target_link_libraries(shdiff_library PUBLIC
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt
  Zydis::Zydis PkgConfig::LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(shdiff_library PUBLIC LINKER:--as-needed)

add_executable(shdiff harness/main.c)
target_link_libraries(shdiff PRIVATE shdiff_library)

# A folder with build rules of its own keeps them in a rules.cmake.
file(GLOB_RECURSE folder_rules CONFIGURE_DEPENDS
     core/rules.cmake backends/rules.cmake corpus/rules.cmake reports/rules.cmake
     harness/rules.cmake)
foreach(rules ${folder_rules})
  include(${rules})
endforeach()

if(SHDIFF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
