# A script: writes the files of the profiler's page in PAGE to OUTPUT, as C++
# strings.

# Usage: embed(NAME FILE...)
function(embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${PAGE}/${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(APPEND ${OUTPUT}
    "static constexpr llvm::StringLiteral ${name} = R\"page(${text})page\";\n")
endfunction()

file(REMOVE ${OUTPUT})
embed(PageBody body.html)
embed(PageStyle style.css)
embed(PageScript
  common.js table.js chart.js graph.js detail.js nests.js comparison.js main.js)
