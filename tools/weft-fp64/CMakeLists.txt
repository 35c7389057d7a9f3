add_executable(weft-fp64 Main.cpp)
target_link_libraries(weft-fp64 PRIVATE WeftFp64 LLVM)
