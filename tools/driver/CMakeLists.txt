add_library(WeftDriver STATIC
  Command.cpp CompilerCache.cpp Invocation.cpp ResponseFile.cpp
  ${PROJECT_SOURCE_DIR}/lib/Plugin/Options.cpp)
target_include_directories(WeftDriver PUBLIC .)

# The compiler is built in, so a driver works under any name, such as cc.
function(weft_add_driver name compiler is_flang)
  add_executable(${name} Main.cpp)
  target_compile_definitions(${name} PRIVATE
    WEFT_DRIVER_NAME="${name}" WEFT_COMPILER="${compiler}"
    WEFT_COMPILER_IS_FLANG=${is_flang} WEFT_VERSION="${PROJECT_VERSION}"
    WEFT_HOST_ARCH="${CMAKE_SYSTEM_PROCESSOR}")
  target_link_libraries(${name} PRIVATE WeftDriver ${CMAKE_DL_LIBS})
  # Loading libstdc++ would take longer than all the rest of the driver.
  target_link_options(${name} PRIVATE
    -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections)
endfunction()

weft_add_driver(weft-cc ${WEFT_CLANG} false)
weft_add_driver(weft-c++ ${WEFT_CLANGXX} false)
weft_add_driver(weft-fortran ${WEFT_FLANG} true)
