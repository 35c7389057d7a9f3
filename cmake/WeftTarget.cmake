# Weft::Weft: what a project links to have its loops optimised.

add_library(WeftUsage INTERFACE)
add_library(Weft::Weft ALIAS WeftUsage)
set_target_properties(WeftUsage PROPERTIES EXPORT_NAME Weft)
set_target_properties(Weft PROPERTIES EXPORT_NAME Plugin)
set_target_properties(weft_rt PROPERTIES EXPORT_NAME Runtime)

set(plugin $<TARGET_FILE:$<TARGET_NAME:Weft>>)
# Usage: weft_uses_our_llvm(RESULT LANGUAGE COMPILER_ID)
function(weft_uses_our_llvm result language id)
  math(EXPR next "${LLVM_VERSION_MAJOR} + 1")
  set(version $<${language}_COMPILER_VERSION>)
  set(${result} "$<AND:$<COMPILE_LANG_AND_ID:${language},${id}>,\
$<VERSION_GREATER_EQUAL:${version},${LLVM_VERSION_MAJOR}>,\
$<VERSION_LESS:${version},${next}>>" PARENT_SCOPE)
endfunction()
weft_uses_our_llvm(is_c C Clang)
weft_uses_our_llvm(is_cxx CXX Clang)
weft_uses_our_llvm(is_flang Fortran LLVMFlang)
set(is_clang $<OR:${is_c},${is_cxx}>)
set(options $<TARGET_PROPERTY:WEFT_OPTIONS>)
target_compile_options(WeftUsage INTERFACE
  "$<$<OR:${is_clang},${is_flang}>:-fpass-plugin=${plugin}>"
  # ccache hashes the file that this flag names, but not the one above.
  "$<${is_clang}:-fplugin=${plugin}>"
  "$<$<AND:$<OR:${is_clang},${is_flang}>,$<BOOL:${options}>>:SHELL:-mllvm \"-weft-$<JOIN:${options},\" -mllvm \"-weft->\">")
target_link_libraries(WeftUsage INTERFACE weft_rt)
# Ninja starts compiling before the libraries that a target depends on are
# linked, but waits for a custom target.
add_custom_target(WeftPluginBuilt DEPENDS Weft)
add_dependencies(WeftUsage WeftPluginBuilt)
