"""Usage: large.py FILE MEGABYTES

Writes that much PTX, audits it, and says how much memory that took.
"""

import os
import resource
import subprocess
import sys

path, size = sys.argv[1], int(sys.argv[2]) * 10**6
filler = "\tfma.rn.f32 \t%f4, %f3, %f2, %f1;\n" * 25
body = "".join(
    f"\t.loc\t1 {line} 3\n{filler}\t@%p1 mul.f64 \t%fd2, %fd1, %fd1;\n"
    for line in range(1, 1001)
)
with open(path, "w") as out:
    out.write('.version 8.0\n.target sm_80\n.file 1 "large.cu"\n')
    for kernel in range(size // len(body) + 1):
        out.write(f".visible .entry k{kernel}()\n{{\n{body}\tret;\n}}\n")
subprocess.run(["weft", "fp64", path])
os.remove(path)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(f"{peak:.0f} MiB is", "under" if peak < 200 else "over", "200 MiB")
