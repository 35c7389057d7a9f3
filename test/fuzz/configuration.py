"""How a batch of generated programs is built and run."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

LAUNCHER = Path(__file__).resolve().parent.parent / "launch.sh"
# Each family, and whether it runs on the emulator.
ROTATION = (("nests", False), ("reductions", True), ("sequences", True),
            ("irregular", False), ("nests", True), ("reductions", False),
            ("irregular", True), ("sequences", False), ("tensors", False),
            ("sweeps", False), ("edges", False), ("edges", True))


@dataclass(frozen=True)
class Configuration:
    family: str
    flags: list[str]
    # Without their prefix.
    weft_options: list[str]
    environment: list[str]
    # If not empty, Weft is given IR that these flags have already optimised.
    first_pass: list[str]
    launcher: list[str]
    # Only Weft optimises, and LLVM's own passes do not run.
    is_quick: bool

    @staticmethod
    def choose(number: int, mpi: Optional[str],
               is_quick: bool) -> "Configuration":
        rng = random.Random(number)
        family, is_emulated = ROTATION[number % len(ROTATION)]
        flags = [rng.choice(["-O1", "-O2", "-O2", "-O3"])]
        flags += [flag for flag, share in [
            ("-march=native", 0.6), ("-g", 0.2), ("-fwrapv", 0.15),
            ("-fno-strict-aliasing", 0.2), ("-fno-math-errno", 0.15),
        ] if rng.random() < share]
        # Weft's guard relies on LLVM to say which products it will fold.
        flags += ["-ffp-contract=off"] * is_quick

        # All that an irregular loop can get on the host is threads.
        needs_threads = family == "irregular"
        environment = [f"OMP_NUM_THREADS={rng.randint(1 + needs_threads, 4)}",
                       "OMP_WAIT_POLICY=passive"]
        devices = ["mpi"] * bool(mpi) + ["emulator"] * is_emulated
        targets, options = devices or ["cpu"], []
        if devices:
            environment.append(f"WEFT_DEVICE={','.join(devices)}")
        elif not needs_threads and rng.random() < 0.1:
            targets = ["serial"]
        if is_emulated:
            wavefront = rng.choice([32, 64])
            environment.append(f"WEFT_EMULATOR_WAVEFRONT={wavefront}")
            if rng.random() < 0.5:
                blocks = rng.randint(1, 3)
                environment.append(f"WEFT_EMULATOR_MAX_GRID={blocks}")
            # The GPUs' code is only compiled.
            if not is_quick and rng.random() < 0.2:
                targets = [*targets, "cuda", "rocm"]
                options.append("arch=sm_90,gfx942")
        options.append(f"target={','.join(targets)}")

        # Without stress, the host leaves sizes this small to the original code.
        if needs_threads:
            options.append("stress=0")
        elif rng.random() < (0.5 if is_emulated else 0.9):
            options.append(f"stress={number * rng.choice([0, 1, 1])}")
        if rng.random() < 0.5:
            options.append("cache=1K,4K,16K")
        if rng.random() < 0.15:
            environment.append("WEFT_CHECK=1")
        first_pass = []
        if not is_quick and rng.random() < 0.25:
            first_pass = [rng.choice(["-O1", "-O2"]), "-fno-vectorize",
                          "-fno-slp-vectorize"]
        launcher = []
        if mpi:
            launcher = [str(LAUNCHER), mpi, str(rng.choice([2, 3, 4, 6]))]
        return Configuration(family, flags, options, environment, first_pass,
                             launcher, is_quick)
