cmake_minimum_required(VERSION 3.25)

# The precompiled header is shared with clang-tidy, so the versions must match.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  set(CMAKE_C_COMPILER clang-22)
endif()

# LLVM's package configuration runs checks in C.
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

option(WEFT_BUILD_TESTS "Build the unit tests and configure lit" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(WeftBuildFlags)
include(WeftLLVM)

add_subdirectory(lib)
add_subdirectory(tools)
if(WEFT_BUILD_TESTS)
  add_subdirectory(test)
endif()
