# The runtime under each sanitizer, as address/libweft_rt.so and so on, for
# lit/Runtime/surroundings.test.

set(runtime ${PROJECT_SOURCE_DIR}/lib/Runtime)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${runtime}/*.cpp)
list(FILTER sources EXCLUDE REGEX "Static\\.cpp$")

foreach(kind IN ITEMS address thread)
  add_library(weft_rt_${kind} SHARED ${sources})
  set_target_properties(weft_rt_${kind} PROPERTIES OUTPUT_NAME weft_rt
    CXX_VISIBILITY_PRESET default EXPORT_COMPILE_COMMANDS OFF
    LIBRARY_OUTPUT_DIRECTORY ${kind})
  target_compile_options(weft_rt_${kind} PRIVATE
    -fsanitize=${kind} -O0 -g1 -fno-rtti -fno-threadsafe-statics)
  target_link_options(weft_rt_${kind} PRIVATE -fsanitize=${kind}
    LINKER:-z,nodelete,--version-script=${runtime}/Exports.map)
endforeach()
