"""Prints what a JSON profile says of each loop and nest, whatever its timing.

Usage: rows.py FILE
"""

import json
import os
import sys


def place(row):
    source = row["source"]
    if not source:
        return "?"
    name = os.path.basename(source["file"])
    return f"{name}:{source['first_line']}-{source['last_line']}"


def describe_loop(loop, nests):
    words = [loop["function"], place(loop), os.path.basename(loop["module"]),
             loop["level"], f"threads={loop['threads']}"]
    if loop["gflops"] and "gflops" not in loop["estimates"]:
        flops = 1e9 * loop["gflops"] * loop["wall_seconds"]
        words.append(f"flops={flops:.5g}")
    if loop["nest"]:
        words.append("generated-for" if loop["generated"] else "in")
        words.append(place(nests[loop["nest"]]))
    return " ".join(words) + ";"


def describe_nest(nest):
    words = [nest["function"], place(nest)]
    words += [remark["reason"] or remark["outcome"]
              for remark in nest["remarks"]]
    if counts := nest["guard_counts"]:
        words.append(f"passed={counts['passed']} failed={counts['failed']}")
    if nest["graph"]:
        words.append("graph")
    return " ".join(words) + ";"


with open(sys.argv[1], encoding="utf-8") as file:
    profile = json.load(file)
print("sampler", profile["run"]["sampler"])
by_id = {nest["id"]: nest for nest in profile["nests"]}
for each in profile["loops"]:
    print("loop", describe_loop(each, by_id))
for each in profile["nests"]:
    print("nest", describe_nest(each))
for notice in profile["notices"]:
    print("notice", notice)

total = sum(loop["exclusive_percent"] for loop in profile["loops"])
total += sum(row["percent"] for row in profile["outside_loops"])
assert abs(total - 100) < 1e-3, f"the coverages add up to {total}"
