# Weft::Weft: what a project links to have its loops optimised.

add_library(WeftUsage INTERFACE)
add_library(Weft::Weft ALIAS WeftUsage)
set_target_properties(WeftUsage PROPERTIES EXPORT_NAME Weft)
set_target_properties(Weft PROPERTIES EXPORT_NAME Plugin)
set_target_properties(weft_rt PROPERTIES EXPORT_NAME Runtime)

set(plugin $<TARGET_FILE:$<TARGET_NAME:Weft>>)
set(is_clang
  $<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>)
set(is_flang $<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>)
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
