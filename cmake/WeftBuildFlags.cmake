# Settings that every target shares.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The plugin's link edits object files, which must not be bitcode.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
# LLVM and MPI may be outside the loader's search path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The drivers find the plugin and the runtime in ../lib.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -fno-exceptions)
# libstdc++ 12 trips this warning inside its own std::stable_sort.
add_compile_options(-Wno-deprecated-declarations)
include_directories(${PROJECT_SOURCE_DIR}/include)

# With no build type: optimised, with assertions, without debug information.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

find_program(WEFT_CCACHE ccache)
if(WEFT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these, ccache refuses every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_SLOPPINESS=pch_defines,time_macros ${WEFT_CCACHE})
endif()
