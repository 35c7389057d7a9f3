# A libFuzzer target for each parser. docs/testing.md says how to build them
# with coverage and sanitizers; as they are, they only mutate their samples.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(WeftFuzzers)

# Usage: weft_add_fuzzer(NAME SOURCE LIBRARY...)
function(weft_add_fuzzer name source)
  add_executable(fuzz-${name} ${source})
  target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  add_dependencies(WeftFuzzers fuzz-${name})
endfunction()

weft_add_fuzzer(gpu-code GpuCode.cpp WeftFp64 LLVM)
weft_add_fuzzer(baseline Baseline.cpp WeftFp64 LLVM)
weft_add_fuzzer(allow-list AllowList.cpp WeftFp64 LLVM)
weft_add_fuzzer(schedule Schedule.cpp WeftSchedules LLVM)
weft_add_fuzzer(arguments Arguments.cpp WeftDriver)
if(TARGET WeftProfile)
  weft_add_fuzzer(profile Profile.cpp WeftProfile)
endif()
