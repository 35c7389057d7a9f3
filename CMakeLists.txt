cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/WeftCompilers.cmake)
  weft_check_compilers(22 problem)
  if(problem)
    message(FATAL_ERROR "${problem}")
  endif()
endif()

# The precompiled header is shared with clang-tidy, so the versions must match.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  set(CMAKE_C_COMPILER clang-22)
endif()

# LLVM's package configuration runs checks in C.
project(Weft VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Makes the loops of unchanged programs fast")

option(WEFT_BUILD_TESTS "Build the unit tests and configure lit"
  ${PROJECT_IS_TOP_LEVEL})
option(WEFT_INSTALL "Build the tools too, and install everything"
  ${PROJECT_IS_TOP_LEVEL})

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(WeftBuildFlags)
include(WeftLLVM)

# A project that has fetched Weft builds only what it links.
if(NOT WEFT_INSTALL AND NOT WEFT_BUILD_TESTS)
  set(on_demand EXCLUDE_FROM_ALL)
endif()
add_subdirectory(lib ${on_demand})
add_subdirectory(tools ${on_demand})
include(WeftTarget)
if(WEFT_INSTALL)
  include(WeftInstall)
endif()
if(WEFT_BUILD_TESTS)
  add_subdirectory(test)
endif()
