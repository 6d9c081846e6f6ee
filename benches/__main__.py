"""Times jobs against their peers, checks that the answers agree, and prints ratios and peak memory."""

import argparse
import os
from pathlib import Path

from . import centrality, classification, clustering, embedding, graphlets, kernels, links, reading, structure
from .harness import Settings, report

JOBS = {
    job.name: job
    for family in (graphlets, centrality, reading, kernels, embedding, clustering, links, classification, structure)
    for job in family.JOBS
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; by default, all")
    parser.add_argument("--data", type=Path, help="a folder of real graphs; without it, graphs are generated")
    parser.add_argument("--inputs", help="comma-separated names of inputs, in place of the job's own")
    parser.add_argument("--threads", type=int, help="for every tool; by default, every CPU")
    parser.add_argument(
        "--simd", default="auto", help="comma-separated instruction sets for graphmetry, such as avx512,avx2"
    )
    parser.add_argument("--serial", action="store_true", help="also time graphmetry on one thread")
    parser.add_argument("--patience", type=float, default=300, help="the seconds after which a peer is stopped")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.jobs if name not in JOBS]:
        parser.error(f"unknown job {unknown[0]!r}")

    # The tools run in fresh processes, which read these when they start.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    if arguments.threads:
        for library in ("OMP_NUM", "OPENBLAS_NUM", "RAYON_NUM", "NUMBA_NUM", "POLARS_MAX"):
            os.environ[f"{library}_THREADS"] = str(arguments.threads)
    settings = Settings(
        arguments.data, arguments.threads, arguments.simd.split(","), arguments.patience, arguments.serial
    )
    for name in arguments.jobs or JOBS:
        job = JOBS[name]
        report(
            job,
            arguments.inputs.split(",") if arguments.inputs else job.real if arguments.data else job.generated,
            settings,
        )


if __name__ == "__main__":
    main()
