# What `cmake --install` and CPack put where. Each part finds the others from
# its own path, so the tree can move, and the names bin and lib are fixed.

include(CMakePackageConfigHelpers)

install(TARGETS weft weft-cc weft-c++ weft-fortran DESTINATION bin)
install(TARGETS Weft weft_rt WeftUsage EXPORT WeftTargets DESTINATION lib)
install(TARGETS weft_rt_static DESTINATION lib)
install(TARGETS weft-fp64 DESTINATION libexec)
if(TARGET weft-profile)
  install(TARGETS weft-profile DESTINATION libexec)
endif()
foreach(transport IN ITEMS weft_openmpi weft_mpich)
  if(TARGET ${transport})
    install(TARGETS ${transport} DESTINATION lib)
  endif()
endforeach()
install(FILES README.md LICENSE DESTINATION share/doc/weft)
install(DIRECTORY docs examples DESTINATION share/doc/weft)

# For build systems.
set(generated ${PROJECT_BINARY_DIR}/install)
configure_file(cmake/WeftConfig.cmake.in ${generated}/WeftConfig.cmake @ONLY)
configure_file(cmake/weft.pc.in ${generated}/weft.pc @ONLY)
# Every release keeps what the earlier ones promised.
write_basic_package_version_file(${generated}/WeftConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(EXPORT WeftTargets NAMESPACE Weft:: DESTINATION lib/cmake/Weft)
install(FILES ${generated}/WeftConfig.cmake ${generated}/WeftConfigVersion.cmake
  cmake/WeftCompilers.cmake DESTINATION lib/cmake/Weft)
install(FILES ${generated}/weft.pc DESTINATION lib/pkgconfig)

# For the shell. Completions are looked up by the command's name.
foreach(command IN ITEMS weft weft-cc weft-c++ weft-fortran)
  install(FILES tools/completion.bash RENAME ${command}
    DESTINATION share/bash-completion/completions)
endforeach()

# Usage: weft_add_man_page(NAME SUMMARY PROGRAM ARGUMENT...)
function(weft_add_man_page name summary program)
  set(page ${generated}/${name}.1)
  set(script ${PROJECT_SOURCE_DIR}/cmake/WeftManPage.cmake)
  add_custom_command(OUTPUT ${page} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:${program}>;${ARGN}"
      -DNAME=${name} "-DSUMMARY=${summary}" -DVERSION=${PROJECT_VERSION}
      -DOUTPUT=${page} -P ${script}
    DEPENDS ${program} ${script})
  target_sources(WeftManPages PRIVATE ${page})
  install(FILES ${page} DESTINATION share/man/man1)
endfunction()

add_custom_target(WeftManPages ALL)
weft_add_man_page(weft "Weft's tools" weft --help)
weft_add_man_page(weft-cc "compile C with Weft" weft-cc --weft-help)
weft_add_man_page(weft-c++ "compile C++ with Weft" weft-c++ --weft-help)
weft_add_man_page(weft-fortran "compile Fortran with Weft"
  weft-fortran --weft-help)
weft_add_man_page(weft-doctor "find toolchains and GPUs" weft doctor --help)
weft_add_man_page(weft-tune "search for faster schedules" weft tune --help)
weft_add_man_page(weft-fp64 "find double precision in GPU code"
  weft-fp64 --help)
if(TARGET weft-profile)
  weft_add_man_page(weft-profile "show where a program's time goes"
    weft-profile --help)
endif()

# The MPI libraries load only under their own mpirun, so the dependencies are
# listed here, and not derived from the binaries.
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "An LLVM plugin and compiler drivers that run the loops of unchanged C, C++
and Fortran programs on vector units, threads, GPUs and MPI ranks.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${llvm}, libllvm${llvm}, libomp-${llvm}-dev, libc6, libstdc++6")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "flang-${llvm}, lld-${llvm}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin | mpich, libopenblas0")
set(CPACK_STRIP_FILES ON)
include(CPack)
