# The GPU drivers without the rest of the runtime, which exports none of them
# and acts on WEFT_DEVICE at start-up.
file(GLOB vendor_sources CONFIGURE_DEPENDS ../Runtime/Vendors/*.cpp)
list(FILTER vendor_sources EXCLUDE REGEX "Static\\.cpp$")
add_library(WeftVendors STATIC ${vendor_sources})
target_link_libraries(WeftVendors PUBLIC ${CMAKE_DL_LIBS})

# ROCm brings an LLVM of its own into the process, which a private copy of
# Support cannot clash with. Not every system ships the archives, though.
find_library(WEFT_LLVM_SUPPORT libLLVMSupport.a
  PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
find_library(WEFT_LLVM_DEMANGLE libLLVMDemangle.a
  PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(WEFT_LLVM_SUPPORT AND WEFT_LLVM_DEMANGLE)
  set(llvm_support ${WEFT_LLVM_SUPPORT} ${WEFT_LLVM_DEMANGLE})
else()
  set(llvm_support LLVM)
endif()

add_library(WeftDoctor STATIC Doctor.cpp ../Offload/Toolchain.cpp)
target_link_libraries(WeftDoctor
  PUBLIC WeftLLVMHeaders ${llvm_support} PRIVATE WeftVendors)
