#!/usr/bin/env bash
# Checks formatting and runs the linters. Any warning is an error.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${WEFT_BUILD_DIR:-$root/build}")
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

require clang-format-22:clang-format-22 clang-tidy-22:clang-tidy-22 \
  shellcheck:shellcheck flake8:flake8 mypy:mypy git:git \
  eslint:eslint node-typescript:tsc node-css-tree:/usr/share/nodejs/css-tree
# clang-tidy reads the compile commands and the precompiled header.
"$root/scripts/build.sh"
cd "$root"

status=0
# Usage: check "COMMAND" PATHSPEC...
check() {
  local command
  read -ra command <<<"$1"
  echo "== $1"
  git ls-files -z -- "${@:2}" | xargs -0 -r "${command[@]}" || status=1
}

check "clang-format-22 --dry-run --Werror" '*.cpp' '*.h'
check "shellcheck -x" '*.sh' '*.bash' .ci/run
check flake8 '*.py' '*/lit.local.cfg'
check "mypy --strict" '*.py' ':!test'
# Where Debian puts its modules, for a Node.js from elsewhere.
export NODE_PATH=/usr/share/nodejs${NODE_PATH:+:$NODE_PATH}
check "eslint --format=unix --max-warnings=0" 'lib/*.js' ':!*/.eslintrc.js'
check "tsc --project" '*/tsconfig.json'
check "node scripts/lint-css.js" '*.css'

# The sources in test/lit and test/programs are the compiler's input, with no
# compile command.
check "scripts/tidy.py $(realpath --relative-to=. "$build")" 'lib/*.cpp' \
  'tools/*.cpp' 'test/unit/*.cpp' 'test/tools/*.cpp' 'test/fuzz/parsers/*.cpp'
exit "$status"
