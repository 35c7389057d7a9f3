add_library(WeftSupport STATIC TextFile.cpp)
target_link_libraries(WeftSupport PUBLIC WeftLLVMHeaders)
