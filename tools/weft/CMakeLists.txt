add_executable(weft Doctor.cpp External.cpp Main.cpp Tune.cpp)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}"
  WEFT_CLANG="${WEFT_CLANG}" WEFT_FLANG="${WEFT_FLANG}")
target_link_libraries(weft PRIVATE WeftDoctor WeftTune)
target_link_options(weft PRIVATE LINKER:--as-needed,--gc-sections)
