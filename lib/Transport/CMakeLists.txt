# One small library for each MPI that is installed. The runtime loads the one
# whose launcher has started the program.

option(WEFT_USE_MPI "Build the MPI target's libraries, where MPI is found" ON)
find_package(PkgConfig QUIET)

function(weft_add_transport name module)
  # Installing it later configures the build again.
  file(GLOB installed CONFIGURE_DEPENDS /usr/lib/*/pkgconfig/${module}.pc)
  if(WEFT_USE_MPI AND PkgConfig_FOUND)
    pkg_check_modules(WEFT_${name} QUIET IMPORTED_TARGET ${module})
  endif()
  if(NOT TARGET PkgConfig::WEFT_${name})
    message(STATUS "Weft: no ${name}, so its mpirun cannot run Weft's programs")
    return()
  endif()
  add_library(weft_${name} MODULE MpiTransport.cpp)
  target_compile_definitions(weft_${name} PRIVATE
    OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(weft_${name} PRIVATE PkgConfig::WEFT_${name})
  add_dependencies(weft_rt weft_${name})
endfunction()

weft_add_transport(openmpi ompi-c)
weft_add_transport(mpich mpich)
