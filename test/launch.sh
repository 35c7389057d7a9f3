#!/usr/bin/env bash
# Usage: launch.sh openmpi|openmpi-tcp|mpich RANKS COMMAND...
# Starts an MPI job on this machine alone, whatever its cores and whoever the
# user is, and ends it if it hangs. openmpi-tcp does without shared memory.
# WEFT_TEST_BINDING=core gives each rank a core of its own.
set -euo pipefail
mpi=$1 ranks=$2 binding=${WEFT_TEST_BINDING:-none}
shift 2

case $mpi in
openmpi | openmpi-tcp)
  [[ $mpi == openmpi ]] && transport=vader || transport=tcp
  launcher=(mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to "$binding"
    --mca plm isolated --mca pml ob1 --mca btl "self,$transport"
    --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo
    --mca odls_base_sigkill_timeout 0)
  # Jobs that start at the same time would race for one session directory.
  session=$(mktemp -d)
  trap 'rm -rf "$session"' EXIT
  launcher+=(--mca orte_tmpdir_base "$session")
  ;;
mpich)
  launcher=(mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo
    -bind-to "$binding" -genv UCX_TLS "self,sm")
  ;;
*)
  echo "launch.sh: unknown MPI '$mpi'" >&2
  exit 2
  ;;
esac
timeout -k 5 "${WEFT_TEST_TIMEOUT:-200}" "${launcher[@]}" -n "$ranks" "$@"
