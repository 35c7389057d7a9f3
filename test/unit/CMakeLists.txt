find_package(GTest REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS Compiler/*.cpp)
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS Devices/*.cpp)
file(GLOB_RECURSE profile_sources CONFIGURE_DEPENDS Profile/*.cpp)
list(REMOVE_ITEM support_sources ""
  ${compiler_sources} ${device_sources} ${profile_sources})

# The runtime and the drivers, which use no LLVM library.
add_executable(WeftSupportTests ${support_sources})
target_link_libraries(WeftSupportTests PRIVATE
  WeftDriver weft_rt GTest::gtest_main)

# These reach into the runtime, whose shared library exports only the ABI.
add_executable(WeftDeviceTests ${device_sources})
target_link_libraries(WeftDeviceTests PRIVATE weft_rt_static GTest::gtest_main)

if(TARGET WeftProfile)
  enable_language(ASM)
  add_executable(WeftProfileTests ${profile_sources} Profile/Loops.S)
  target_link_libraries(WeftProfileTests PRIVATE WeftProfile GTest::gtest_main)
endif()

if(compiler_sources)
  # As a library, the tests get the flags of WeftCore's precompiled header.
  add_library(WeftCompilerTestObjects OBJECT ${compiler_sources})
  target_link_libraries(WeftCompilerTestObjects PRIVATE WeftCore GTest::gtest)
  target_precompile_headers(WeftCompilerTestObjects REUSE_FROM WeftCore)

  add_executable(WeftCompilerTests)
  target_link_libraries(WeftCompilerTests PRIVATE
    WeftCompilerTestObjects WeftCore LLVM GTest::gtest_main)
endif()
