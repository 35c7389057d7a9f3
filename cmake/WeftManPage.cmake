# A script: turns the help that COMMAND prints into the manual page OUTPUT, so
# that the two cannot disagree. NAME, SUMMARY and VERSION fill the heading.

execute_process(COMMAND ${COMMAND} OUTPUT_VARIABLE text
  COMMAND_ERROR_IS_FATAL ANY)

string(REPLACE "\\" "\\e" text "${text}")
string(REPLACE "-" "\\-" text "${text}")
string(REGEX REPLACE "\n *([.'])" "\n\\\\&\\1" text "${text}")
# The usage lines, and the paragraph after them.
string(REGEX REPLACE "^Usage: (([^\n]+\n)+)\n"
  ".SH SYNOPSIS\n.nf\n\\1.fi\n.SH DESCRIPTION\n" text "${text}")
# A list has a heading, and an item has two blanks or more after its name.
string(REGEX REPLACE "\n\n?([A-Z][A-Za-z ]+):\n" "\n.SS \\1\n" text "${text}")
string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)?)  +" "\n.TP\n.B \\1\n"
  text "${text}")
string(REGEX REPLACE "\n +" "\n" text "${text}")
string(REPLACE "\n\n" "\n.PP\n" text "${text}")

string(TOUPPER ${NAME} title)
file(WRITE ${OUTPUT} ".TH ${title} 1 \"\" \"Weft ${VERSION}\"
.SH NAME
${NAME} \\- ${SUMMARY}
${text}.SH SEE ALSO
.BR weft (1),
.BR weft\\-cc (1),
and the manual in share/doc/weft under Weft's prefix.
")
