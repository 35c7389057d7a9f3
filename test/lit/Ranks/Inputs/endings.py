"""Runs a program on two ranks in each of its ways, and says how each ended."""

import re
import subprocess
import sys

launcher, program = sys.argv[1:]
WAYS = "return exit thread outlive quick abort lost children idle".split()
for mpi in ["openmpi", "mpich"]:
    for how in WAYS:
        job = subprocess.run(
            ["env", "WEFT_DEVICE=mpi", launcher, mpi, "2", program, how],
            capture_output=True,
            text=True,
        )
        # Open MPI adds 128 to a signal's number. MPICH does not, and prints a
        # banner after the program's output. It may OR in the SIGKILL with
        # which it ends the other rank.
        status = 6 if job.returncode == 6 | 9 else job.returncode
        ending = f"status {status}"
        if status in (6, 9, 134, 137):
            ending = f"signal {status % 128}"
        output = re.split("^=====", job.stdout, flags=re.MULTILINE)[0]
        print(f"{mpi} {how}: {ending},", *output.split())
