# shellcheck shell=bash
# Completes the arguments of weft, weft-cc, weft-c++ and weft-fortran. The
# names of commands and options come from their help.

# Prints the options in the help on standard input, with "=" if they have it.
_weft_options() {
  sed -n 's/^  \(-[-a-z0-9]*=\{0,1\}\).*/\1/p'
}

# Usage: _weft_values COMMAND OPTION
_weft_values() {
  case "$1 $2" in
  *" --weft-target") echo cpu serial cuda rocm emulator mpi ;;
  *" --weft-fp64") echo warn error off ;;
  *" --weft-notes") echo regions all none ;;
  *" --weft-libmvec") echo 2.35 2.22 none ;;
  "fp64 --format") echo text json github sarif ;;
  "profile --format") echo text json csv html ;;
  "profile --sampler") echo auto perf timer ;;
  esac
}

_weft() {
  local program=$1 line=${COMP_LINE:0:COMP_POINT} command=${COMP_WORDS[1]}
  # Bash would split the word at "=".
  local word=${line##*[[:space:]]} choices="" before=""
  if [[ $word == --*=* ]]; then
    choices=$(_weft_values "$command" "${word%%=*}")
    before=${word%"${word##*[=,]}"}
    word=${word#"$before"}
    [[ $COMP_WORDBREAKS != *=* ]] || before=${before#*=}
  elif [[ ${program##*/} != weft ]]; then
    [[ $word != --* ]] || choices=$("$program" --weft-help | _weft_options)
  elif ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n 's/^  \([a-z0-9]*\) .*/\1/p')
    choices+=" --help --version"
  elif [[ $word == -* && $line != *" -- "* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | _weft_options)
    choices+=" --help"
  fi
  mapfile -t COMPREPLY < <(compgen -P "$before" -W "$choices" -- "$word")
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _weft weft weft-cc weft-c++ weft-fortran
