# Sets the variable RESULT to a message unless some language is compiled by LLVM
# MAJOR. Other compilers never see Weft's flags, so a project that had only
# those would silently gain nothing.
function(weft_check_compilers major result)
  set(found "")
  foreach(language IN ITEMS C CXX Fortran)
    set(compiler
      "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(compiler MATCHES "^(Clang|LLVMFlang) ${major}\\.")
      set(${result} "" PARENT_SCOPE)
      return()
    elseif(CMAKE_${language}_COMPILER_ID)
      string(APPEND found " The ${language} compiler is ${compiler}.")
    endif()
  endforeach()
  set(${result} "Weft is a plugin for clang and flang ${major}.${found} \
Configure a new build directory with CC=clang-${major} CXX=clang++-${major}."
    PARENT_SCOPE)
endfunction()
