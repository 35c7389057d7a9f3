# The profiler reads and patches x86-64 code, in processes on this machine.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

set(page ${CMAKE_CURRENT_SOURCE_DIR}/Page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT Page.inc
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=Page.inc
    -P ${PROJECT_SOURCE_DIR}/cmake/WeftEmbedPage.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/WeftEmbedPage.cmake)

file(GLOB_RECURSE profile_sources CONFIGURE_DEPENDS *.cpp)
add_library(WeftProfile STATIC ${profile_sources} Page.inc)
target_include_directories(WeftProfile
  PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(WeftProfile PUBLIC WeftSupport LLVM -pthread)
