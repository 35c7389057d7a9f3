# An archive, so that the plugin takes only what it needs for IR.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(WeftFp64 STATIC ${sources})
target_link_libraries(WeftFp64 PUBLIC WeftSupport)
target_compile_definitions(WeftFp64 PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
