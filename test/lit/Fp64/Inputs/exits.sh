#!/bin/sh
# Usage: exits.sh STATUS COMMAND...
wanted=$1
shift
"$@"
got=$?
if [ "$got" != "$wanted" ]; then
  echo "exit status $got, not $wanted" >&2
  exit 1
fi
