# Once isl's operation budget is spent, every call yields a null object or an
# error value. Polly's C++ bindings pass nulls along, but abort when an error
# value becomes a bool or an unsigned, and have no switch for that. So Weft
# builds against a copy in which an error converts to false and to 0. Results
# must be discarded if the context reports an error.

function(weft_write_isl_bindings polly_dir output_dir)
  set(name isl/isl-noexceptions.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${polly_dir}/${name})
  file(READ ${polly_dir}/${name} text)

  foreach(edit IN ITEMS assertion size)
    if(edit STREQUAL "assertion")
      set(from "    if \\(test\\) ")
      set(to "    if (true) ")
    else()
      set(from "(explicit operator unsigned\\(\\) const {[^}]*return) val")
      set(to "\\1 is_error() ? 0 : val")
    endif()
    if(NOT text MATCHES "${from}")
      message(FATAL_ERROR "${polly_dir}/${name} has an unknown ${edit} form")
    endif()
    string(REGEX REPLACE "${from}" "${to}" text "${text}")
  endforeach()

  # Keep the time stamp when nothing changed, or everything would rebuild.
  file(WRITE ${output_dir}/${name}.new "${text}")
  file(COPY_FILE ${output_dir}/${name}.new ${output_dir}/${name}
    ONLY_IF_DIFFERENT)
  file(REMOVE ${output_dir}/${name}.new)
endfunction()
