"""Checks the pipeline law on seeded random programs. See docs/testing.md."""
import argparse
import collections
import concurrent.futures
import functools
import os
import random
import sys

import extents
import shapes
import stock
import tensors
import updates
import vectors
from outline import outline
from program import Program
from stock import VARIANTS, breach, numbers_in, outcomes, rewritten

FAMILIES = {
    "updates": updates.in_place, "loops": updates.loops, "buffers": updates.buffers,
    "masks": updates.masks, "bodies": updates.bodies, "tiles": updates.tiles,
    "views": tensors.view_chain, "composed": tensors.composed, "transfers": tensors.transfers,
    "shapes": shapes.computation, "extents": extents.computation, "extracts": vectors.extracts,
    "layouts": vectors.reduction_of_layouts, "reductions": vectors.reduction,
}
# A shape of unknown rank may get a list of extents that stock MLIR does without.
MAY_ALLOCATE = {"extents"}
BATCH = 20
RIGHT = "right without refold"


def check_batch(arguments, family, seeds):
    """The faults, and counts of what was compared."""
    programs = [Program("subject", random.Random(seed), stock_runs_it=True) for seed in seeds]
    for program in programs:
        program.generates = arguments.generate
        FAMILIES[family](program)
    originals = rewritten([outline(p.module(), p.name, p.random) if arguments.outline
                           else p.module() for p in programs], [])
    if arguments.print:
        print(stock.SPLIT.join(originals))
        return [], collections.Counter()
    pipelines = arguments.pipeline or stock.PIPELINES
    known = outcomes([(module, pipeline) for module in originals for pipeline in pipelines])
    right = [(i, pipeline) for i, module in enumerate(originals) for pipeline in pipelines
             if (lines := known[module, pipeline].lines) is not None and
             numbers_in(lines) == numbers_in(programs[i].output())]
    counts = collections.Counter({"runs": len(seeds) * len(pipelines), RIGHT: len(right)})
    variants = {name: rewritten(originals, steps) for name, steps in VARIANTS.items()}
    known |= outcomes([(modules[i], pipeline) for modules in variants.values()
                       for i, pipeline in right if modules[i] != originals[i]])
    faults = []
    for name, modules in variants.items():
        counts[f"programs changed by {name}"] = sum(map(str.__ne__, modules, originals))
        for i, pipeline in right:
            jobs = (originals[i], pipeline), (modules[i], pipeline)
            counts_bytes = name == "optimize" and family not in MAY_ALLOCATE
            # Again alone, since a program that stock gets wrong can spoil the heap of others.
            if breach(*map(known.get, jobs), counts_bytes) and (
                    fault := breach(*(outcomes([job])[job] for job in jobs), counts_bytes)):
                faults.append(f"{family} --seed {seeds[i]} --count 1: {name}, then {pipeline}: "
                              f"{fault}")
    return faults, counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", choices=FAMILIES)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pipeline", action="append", choices=stock.PIPELINES)
    parser.add_argument("--outline", action="store_true",
                        help="move a part of each program into a function of its own")
    parser.add_argument("--generate", action="store_true",
                        help="let some copies be a tensor.generate that reads its source")
    parser.add_argument("--print", action="store_true", help="print the programs and run nothing")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    failed = False
    with concurrent.futures.ProcessPoolExecutor(os.cpu_count()) as pool:
        for family in arguments.families:
            faults, counts = [], collections.Counter()
            for found, seen in pool.map(functools.partial(check_batch, arguments, family),
                                        [seeds[i:i + BATCH] for i in range(0, len(seeds), BATCH)]):
                faults += found
                counts += seen
            summary = ", ".join(f"{count} {what}" for what, count in counts.items())
            print(*faults, f"{family}: {len(faults)} faults; {summary}", sep="\n",
                  file=sys.stderr)
            # A run that compares nothing must not pass.
            failed |= bool(faults) or not (arguments.print or counts[RIGHT])
    return failed


if __name__ == "__main__":
    sys.exit(main())
