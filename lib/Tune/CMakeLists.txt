file(GLOB tune_sources CONFIGURE_DEPENDS *.cpp)
add_library(WeftTune STATIC ${tune_sources})
# It shares the weft command's private copy of LLVM's Support library.
target_link_libraries(WeftTune PUBLIC WeftSchedules WeftDoctor)
