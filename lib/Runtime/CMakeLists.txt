# The runtime needs only the C library: a C program must be able to link it.

# A file whose name ends in Dynamic or Static goes into that library only.
file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE dynamic_sources CONFIGURE_DEPENDS *Dynamic.cpp)
file(GLOB_RECURSE static_sources CONFIGURE_DEPENDS *Static.cpp)
list(REMOVE_ITEM common_sources ${dynamic_sources} ${static_sources})

add_library(WeftRuntimeObjects OBJECT ${common_sources})
add_library(weft_rt SHARED ${dynamic_sources})
add_library(weft_rt_static STATIC ${static_sources})

foreach(target IN ITEMS WeftRuntimeObjects weft_rt weft_rt_static)
  # Exports.map decides what the shared library exports.
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  # Unoptimised code, as in a Debug build, would need the C++ library.
  target_compile_options(${target} PRIVATE
    -O2 -fno-rtti -fno-threadsafe-statics -fno-semantic-interposition)
endforeach()

target_link_libraries(weft_rt PRIVATE WeftRuntimeObjects m ${CMAKE_DL_LIBS})
# nodelete: idle workers and exit handlers outlive a dlclose.
target_link_options(weft_rt PRIVATE -nostdlib++ -static-libgcc -pthread
  LINKER:--as-needed,-z,defs,-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(weft_rt PROPERTIES
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)

target_link_libraries(weft_rt_static PRIVATE WeftRuntimeObjects)
set_target_properties(weft_rt_static PROPERTIES OUTPUT_NAME weft_rt)
