# shellcheck shell=bash
# Sourced by gpu-check.sh: builds the archive. It holds each program twice, as
# weft/GROUP/NAME and plain/GROUP/NAME, so that both meet the same libm.

readonly most_archive_bytes=$((50 << 20))

# Usage: directive NAME SOURCE
# Prints the words of a comment that test/programs/compare.py describes.
directive() {
  sed -n "s|\*/||; s/.*WEFT-$1://p" "$2" | tr '\n' ' '
}

# Usage: build_pair NAME SOURCE [FLAG]...
build_pair() {
  local name=$1 source=$2 driver plain flags options others
  read -ra flags <<<"$(directive FLAGS "$source")" || true
  read -ra options <<<"$(directive OPTIONS "$source")" || true
  read -ra others <<<"$(directive SOURCES "$source")" || true
  mkdir -p "$stage/weft/${name%/*}" "$stage/plain/${name%/*}" "$scratch/modules/$name"
  case $source in
  *.c) driver=weft-cc plain=clang flags+=(-lm -pthread) ;;
  *.cpp) driver=weft-c++ plain=clang++ flags+=(-pthread -static-libstdc++) ;;
  # Flang may otherwise fuse any multiply and add, so no two builds need agree.
  *) driver=weft-fortran plain=flang
    flags+=(-ffp-contract=off -module-dir "$scratch/modules/$name") ;;
  esac
  if [[ ! -x $llvm/$plain ]]; then
    echo "Leaving out $name, since there is no $plain." >&2
    return
  fi
  # shellcheck disable=SC2016 # The loader expands $ORIGIN.
  flags=(-O3 "${cpu[@]}" "${others[@]/#/${source%/*}/}" "$source" "${flags[@]}"
    '-Wl,-s,-rpath,$ORIGIN/../../lib')
  local extra
  for extra in "${@:3}"; do
    if [[ $extra == --weft-* ]]; then options+=("$extra"); else flags+=("$extra"); fi
  done
  "$llvm/$plain" "${flags[@]}" -o "$stage/plain/$name" &&
    "$build/bin/$driver" --weft-target=cuda,rocm,emulator "--weft-arch=$arch" \
      "${options[@]}" "${flags[@]}" -o "$stage/weft/$name"
}

# Usage: queue NAME SOURCE [FLAG]...
# Builds in the background, on each core once.
queue() {
  [[ ${2#"$root/"} =~ $only ]] || return 0
  while (($(jobs -pr | wc -l) >= $(nproc))); do
    wait -n || true
  done
  { build_pair "$@" || echo "$1" >>"$scratch/failed"; } &
}

build_programs() {
  local source name real
  for source in "$root"/test/programs/*/*.{c,cpp,f90}; do
    name=${source#"$root/test/programs/"}
    [[ -e $source && $name != Inputs/* ]] || continue
    name=${name%.*}
    queue "programs/${name//\//-}" "$source"
  done
  for source in "$root"/bench/kernels/*.{c,cpp,F90}; do
    name=${source##*/}
    queue "kernels/${name%.*}" "$source" "${sizes[@]}"
  done
  for real in double float; do
    queue "gpu/streams-$real" "$root/bench/gpu/streams.c" "-DREAL=$real" --weft-reassociate
    queue "gpu/gemm-$real" "$root/bench/gpu/gemm.c" "-DREAL=$real"
  done
  queue gpu/sparse "$root/bench/gpu/sparse.c" --weft-reassociate
  wait
  [[ ! -e $scratch/failed ]] || die "cannot build $(paste -sd ' ' "$scratch/failed")"
  [[ -d $stage/weft ]] || die "no source matches '$only'"
}

add_support() {
  mkdir "$stage/lib"
  cp "$build/lib/libweft_rt.so" "$stage/lib"
  cp -L "$llvm/../lib/libomp.so" "$stage/lib/libomp.so.5"
  cp "$root"/scripts/gpu-check{,-run}.sh "$stage"
  "$llvm/clang++" -std=c++17 -O2 -s -static-libstdc++ -I"$root/include" \
    "$root/bench/gpu/peer.cpp" "$build/lib/libWeftVendors.a" -ldl -o "$stage/peer"
  echo "$("$build/bin/weft" --version)," \
    "commit $(git -C "$root" describe --always --dirty 2>/dev/null || echo unknown)," \
    "built with -O3 ${cpu[*]} ${sizes[*]} --weft-arch=$arch" >"$stage/version"
}

# Usage: pack ROOT [OPTION]...
pack() {
  root=$(realpath "$1")
  shift
  build=$(realpath -m "${WEFT_BUILD_DIR:-$root/build}")
  arch=sm_80,sm_90,sm_100,gfx90a,gfx942,gfx1100 only=. sizes=() cpu=()
  local archive=$build/weft-gpu-check.tar.gz builds=1 bytes
  while (($# > 0)); do
    case $1 in
    --arch) need_value "$@" && arch=$2 && shift ;;
    --only) need_value "$@" && only=$2 && shift ;;
    --output) need_value "$@" && archive=$2 && shift ;;
    --no-build) builds=0 ;;
    --small) sizes=(-DSIZE=40 -DSTEPS=3) ;;
    *) die "unknown option '$1' of pack; see --help" ;;
    esac
    shift
  done

  if ((builds)); then
    "$root/scripts/build.sh" Weft weft_rt weft weft-cc weft-c++ weft-fortran
  fi
  llvm=$("$(command -v llvm-config-22 || command -v llvm-config)" --bindir)
  # Kernels fuse a multiply and an add only where the host's code does.
  [[ $(uname -m) != x86_64 ]] || cpu=(-march=x86-64-v3)
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  stage=$scratch/weft-gpu-check

  build_programs
  add_support
  tar -czf "$archive" -C "$scratch" weft-gpu-check
  bytes=$(wc -c <"$archive")
  ((bytes < most_archive_bytes)) || die "$archive is over 50 MiB; name fewer with --arch"
  echo "Packed $(find "$stage/weft" -type f | wc -l) programs in $archive ($((bytes >> 10)) KiB)."
  echo "On the GPU's machine: tar xf ${archive##*/} && weft-gpu-check/gpu-check.sh run"
}
