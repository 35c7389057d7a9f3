file(GLOB core_sources CONFIGURE_DEPENDS
  Graph/*.cpp Analysis/*.cpp Nodes/*.cpp Transforms/*.cpp CodeGen/*.cpp
  Offload/*.cpp Offload/*/*.cpp Plugin/*.cpp Schedules/*.cpp)

# The compiler, as objects that the plugin and the unit tests share.
add_library(WeftCore OBJECT ${core_sources})
target_link_libraries(WeftCore PUBLIC WeftLLVMHeaders WeftFp64)
target_compile_definitions(WeftCore PUBLIC WEFT_VERSION="${PROJECT_VERSION}")
target_precompile_headers(WeftCore PRIVATE
  <isl/isl-noexceptions.h>
  <llvm/ADT/ArrayRef.h>
  <llvm/ADT/DenseMap.h>
  <llvm/ADT/DenseSet.h>
  <llvm/ADT/MapVector.h>
  <llvm/ADT/STLExtras.h>
  <llvm/ADT/SetVector.h>
  <llvm/ADT/SmallPtrSet.h>
  <llvm/ADT/SmallVector.h>
  <llvm/ADT/StringExtras.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/Instructions.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/Support/Error.h>
  <llvm/Support/raw_ostream.h>)
set_target_properties(WeftCore PROPERTIES PCH_INSTANTIATE_TEMPLATES ON)
# A time stamp in the precompiled header would defeat ccache.
target_compile_options(WeftCore PUBLIC
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# LLVM, Polly and isl come from the program that loads the plugin. Symbols are
# hidden, so llvmGetPassPluginInfo needs LLVM_ATTRIBUTE_VISIBILITY_DEFAULT.
add_library(Weft MODULE)
target_link_libraries(Weft PRIVATE WeftCore)

add_subdirectory(Runtime)
add_subdirectory(Transport)
add_subdirectory(Doctor)
add_subdirectory(Tune)
add_subdirectory(Fp64)
add_subdirectory(Profile)
