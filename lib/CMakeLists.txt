file(GLOB core_sources CONFIGURE_DEPENDS
  Graph/*.cpp Analysis/*.cpp Nodes/*.cpp Transforms/*.cpp CodeGen/*.cpp
  Offload/*.cpp Offload/*/*.cpp Plugin/*.cpp Prepare/*.cpp)

# The compiler, as objects that the plugin and the unit tests share.
add_library(WeftCore OBJECT ${core_sources})
target_link_libraries(WeftCore PUBLIC WeftFp64 WeftSchedules)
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
# HostCheck.cpp says why the references to them are made weak.
set(core_objects $<FILTER:$<TARGET_OBJECTS:WeftCore>,INCLUDE,\\.o$>)
set(core_archives WeftFp64 WeftSchedules WeftSupport)
list(TRANSFORM core_archives REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(OUTPUT Weft.o COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o Weft.o ${core_objects} ${core_archives}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy --wildcard Weft.o
    --weaken-symbol=_Z*4llvm* --weaken-symbol=_Z*5polly* --weaken-symbol=isl_*
    --weaken-symbol=LLVM*
  DEPENDS WeftCore ${core_objects} ${core_archives})
add_library(Weft MODULE Weft.o)
set_target_properties(Weft PROPERTIES LINKER_LANGUAGE CXX)

add_subdirectory(Support)
add_subdirectory(Schedules)
add_subdirectory(Runtime)
add_subdirectory(Transport)
add_subdirectory(Doctor)
add_subdirectory(Tune)
add_subdirectory(Fp64)
add_subdirectory(Profile)
