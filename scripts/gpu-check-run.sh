# shellcheck shell=bash
# Sourced by gpu-check.sh: runs the archive, with only bash, coreutils and awk.

readonly bandwidth_target=85 gemm_target=70
# What timeout returns.
readonly timed_out=124

say() {
  # shellcheck disable=SC2059 # The callers give the format.
  printf "$@" | tee -a "$results"
}

# Usage: attempt NAME COMMAND...
# Leaves the output in NAME.out and NAME.err, and the status in $status. No
# command may take the time of all the others.
attempt() {
  local name=$1 left=$((deadline - SECONDS))
  shift
  status=0
  : >"$scratch/$name.out"
  : >"$scratch/$name.err"
  if ((left < 1)); then
    status=$timed_out
    return
  fi
  # The braces keep bash's own report of a crash with the program's messages.
  { timeout -k 5 "$((left < limit / 8 + 1 ? left : limit / 8 + 1))" "$@" \
    </dev/null >"$scratch/$name.out"; } 2>"$scratch/$name.err" || status=$?
}

# Usage: total KEY
# A program without regions has no runtime, and so writes no totals.
total() {
  awk -F '[":, ]+' -v key="$1" '$2 == key { sum = $3 } END { printf "%.0f", sum }' \
    "$scratch/stats.json"
}

# Usage: rate_of NAME
rate_of() {
  awk '$1 == "rate:" { print $2 }' "$scratch/$1.err"
}

# Usage: judge EXPECTED_STATUS COMMAND...
# Runs a build of Weft's, compares it with plain.out, and sets $verdict.
judge() {
  local expected=$1
  shift
  : >"$scratch/stats.json"
  attempt weft env "WEFT_DEVICE=$device" "WEFT_STATS=$scratch/stats.json" "$@"
  if ((status == timed_out || expected == timed_out)); then
    verdict=TIMEOUT
  elif ((status != expected || expected > timed_out)); then
    verdict=FAILED
  elif [[ $(<"$scratch/plain.out") != "$(<"$scratch/weft.out")" ]]; then
    verdict=DIFFERS
  elif [[ $'\n'$(<"$scratch/weft.err") == *$'\nweft: '* ]]; then
    # The host may have done the work, and then right results prove nothing.
    verdict=WARNED
  else
    verdict=ok
  fi
  launches=$(total kernel_launches)
  checked=$((checked + 1))
  ((launches == 0)) || launching=$((launching + 1))
  [[ $verdict != ok ]] || return 0
  wrong=$((wrong + 1))
  {
    echo "== ${*#"$root/"}: $verdict; status $status, and $expected without Weft"
    awk 'FILENAME == ARGV[1] { plain[FNR] = $0; next }
      $0 != plain[FNR] && ++shown <= 3 { print "plain: " plain[FNR]; print "weft:  " $0 }' \
      "$scratch/plain.out" "$scratch/weft.out"
    tail -n 5 "$scratch/weft.err"
  } >>"$scratch/details"
}

check_programs() {
  local program name
  say '\n%-42s %-8s %9s\n' program result launches
  for program in "$root"/weft/{programs,kernels}/*; do
    [[ -e $program ]] || continue
    name=${program#"$root/weft/"}
    attempt plain "$root/plain/$name"
    judge "$status" "$program"
    say '%-42s %-8s %9d\n' "$name" "$verdict" "$launches"
  done
}

# Usage: measure_peer TASK SIZE
# Sets $peer, which is empty if there is no figure.
measure_peer() {
  attempt peer "$root/peer" "$device" "$1" "$2" "$seconds"
  peer=$(rate_of peer)
  if [[ -z $peer ]]; then
    echo "== no peer for $1; status $status"
    head -n 3 "$scratch/peer.err"
  fi >>"$scratch/details"
}

# Usage: report_rate NAME UNIT [TARGET]
report_rate() {
  say '%s\n' "$(awk -v name="$1" -v unit="$2" -v target="${3:-}" -v verdict="$verdict" \
    -v launches="$launches" -v weft="$(rate_of weft)" -v peer="$peer" 'BEGIN {
    ratio = "-"
    if (verdict == "ok" && launches == 0)
      note = "ran on the host"
    else if (verdict == "ok" && peer > 0) {
      ratio = sprintf("%d%%", 100 * weft / peer)
      if (target != "")
        note = (100 * weft / peer >= target ? "meets " : "below ") target "%"
    }
    printf "%-14s %-8s %9d %9s %9s %-8s %5s  %s", name, verdict, launches,
      weft == "" ? "-" : sprintf("%.1f", weft), peer == "" ? "-" : sprintf("%.1f", peer),
      unit, ratio, note
  }')"
}

measure_streams() {
  local real kernel
  measure_peer copy "$array_bytes"
  for real in double float; do
    for kernel in scale triad sum dot max; do
      attempt plain "$root/plain/gpu/streams-$real" "$kernel" "$array_bytes" 0
      judge "$status" "$root/weft/gpu/streams-$real" "$kernel" "$array_bytes" "$seconds"
      report_rate "$kernel $real" GB/s "$bandwidth_target"
    done
  done
}

# Short rows get a thread each, and long ones are shared.
measure_sparse() {
  local length
  measure_peer copy "$array_bytes"
  for length in 7 64; do
    attempt plain "$root/plain/gpu/sparse" "$length" "$array_bytes" 0
    judge "$status" "$root/weft/gpu/sparse" "$length" "$array_bytes" "$seconds"
    report_rate "rows of $length" GB/s
  done
}

measure_gemms() {
  local real
  for real in double float; do
    measure_peer "$real" "$matrix_size"
    # The program checks itself, and prints nothing.
    : >"$scratch/plain.out"
    judge 0 "$root/weft/gpu/gemm-$real" "$matrix_size" "$seconds"
    report_rate "gemm $real" GFLOP/s "$gemm_target"
  done
}

# Sets $device if it is empty, and $card: its name, and a line of facts.
find_card() {
  local candidate reasons=
  if [[ $device == emulator ]]; then
    card=$'emulator\nsmall sizes, whose speed means nothing'
    return
  fi
  for candidate in ${device:-cuda rocm}; do
    attempt peer "$root/peer" "$candidate" card
    if ((status == 0)); then
      device=$candidate card=$(<"$scratch/peer.out")
      return
    fi
    reasons+=$'\n'"  $candidate: $(<"$scratch/peer.err")"
  done
  die "found no GPU; --device emulator needs none$reasons"
}

# Usage: run ROOT [OPTION]...
run() {
  root=$1
  shift
  device='' results='' limit=450
  while (($# > 0)); do
    case $1 in
    --device) need_value "$@" && device=$2 && shift ;;
    --limit) need_value "$@" && limit=$2 && shift ;;
    --output) need_value "$@" && results=$2 && shift ;;
    *) die "unknown option '$1' of run; see --help" ;;
    esac
    shift
  done
  [[ $device =~ ^(cuda|rocm|emulator)?$ ]] || die "the device must be cuda, rocm or emulator"
  [[ $limit =~ ^[1-9][0-9]*$ ]] || die "the limit must be a number of seconds"

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  export LD_LIBRARY_PATH=$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  checked=0 wrong=0 launching=0 deadline=$limit
  # Far beyond any card's cache.
  array_bytes=$((512 << 20)) matrix_size=4096 seconds=0.4
  [[ $device != emulator ]] || array_bytes=$((64 << 10)) matrix_size=48 seconds=0.01

  find_card
  local name=${card%%$'\n'*}
  results=${results:-gpu-check-${name//[^A-Za-z0-9]/-}.txt}
  : >"$results"
  say '%s\n' "WEFT_DEVICE=$device: $card" "$(<"$root/version")" "$(date -u)"

  # A slow program must not leave the benchmarks without time.
  deadline=$((limit * 3 / 5))
  check_programs
  deadline=$limit
  say '\n%-14s %-8s %9s %9s %9s %-8s %5s\n' benchmark result launches Weft peer '' ratio
  [[ ! -e $root/weft/gpu/gemm-double ]] || measure_gemms
  [[ ! -e $root/weft/gpu/streams-double ]] || measure_streams
  [[ ! -e $root/weft/gpu/sparse ]] || measure_sparse

  [[ ! -s $scratch/details ]] || say '\n%s\n' "$(<"$scratch/details")"
  say '\n%d of %d right, and %d launched kernels, in %d seconds.\n' \
    "$((checked - wrong))" "$checked" "$launching" "$SECONDS"
  echo "The results are in $results."
  ((wrong == 0 && launching > 0))
}
