"""Rewrites seeded random programs, runs them, and compares what they print with
values computed here. See docs/testing.md."""
import argparse
import collections
import concurrent.futures
import os
import random
import re
import sys

import shapes
import tensors
import vectors
from program import Program
from toolchain import Failed, execute, pipe, refold

# `gone` matches what must not be left in a rewritten function.
Family = collections.namedtuple("Family", "generate sequences gone")
VIEWS = (r"tensor\.(\w+_shape|reshape|cast|\w+_slice|pad|concat|splat|from_el)|"
         r"linalg\.(transpose|broadcast|pack|unpack)")
# A transpose may stay as the result itself, but nothing may be extracted from it.
READ_TRANSPOSE = r"(%\w+) = vector\.transpose(?:(?!func\.func)[\s\S])*vector\.extract \1\["
REDUCTIONS = r"vector\.(multi_reduction|mask)\b"


def anything(p):
    p.stock_runs_it = True
    p.random.choice([tensors.reshape_chain, tensors.transfers, shapes.computation,
                     vectors.extracts, vectors.reduction_of_layouts])(p)


FAMILIES = {
    "optimized": Family(anything, ["optimize", "fold_tensors"], REDUCTIONS),
    "reshapes": Family(tensors.reshape_chain, ["fold_tensors"], VIEWS),
    "views": Family(tensors.view_chain, ["fold_tensors"], VIEWS),
    "composed": Family(tensors.composed, ["fold_tensors"] * 2, None),
    "transfers": Family(tensors.transfers, ["fold_tensors"] * 2, None),
    "shapes": Family(shapes.computation, ["lower_shapes"], r"\bshape\."),
    "checked": Family(shapes.computation, ["lower_shapes_checked"], r"\bshape\."),
    "extracts": Family(vectors.extracts, ["fold_vectors"], READ_TRANSPOSE),
    "layouts": Family(vectors.reduction_of_layouts,
                      ["fold_vectors", "lower_reductions_outer"], REDUCTIONS),
    "outer": Family(vectors.reduction, ["lower_reductions_outer"], REDUCTIONS),
    "reductions": Family(vectors.reduction, ["lower_reductions"], REDUCTIONS),
}
BATCH = 25


def generate(name, seeds, stock_runs_it=False):
    programs = [Program(f"{name}{seed}", random.Random(seed), stock_runs_it)
                for seed in seeds]
    for program in programs:
        FAMILIES[name].generate(program)
    return programs


def module_of(programs):
    calls = [line for p in programs for line in p.call()]
    return "\n".join([*(p.function() for p in programs), "func.func @main() {",
                      *calls, "return\n}\n"])


def check(family, programs, steps):
    """Raises Failed if `programs` are wrong after the pass options `steps`."""
    module = module_of(programs)
    for options in steps:
        # Once a step has run, any barriers go.
        module = refold(module, *options, then="--reconcile-unrealized-casts")
    functions = module[:module.index("func.func @main")]
    if family.gone and (left := re.search(family.gone, functions)):
        raise Failed(f"{left.group(0)} is left")
    expected = [line for p in programs for line in p.expected]
    if (printed := execute(module)) != expected:
        raise Failed(f"printed  {printed}\nexpected {expected}"[:1500])


def run_batch(arguments, name, seeds):
    family, faults = FAMILIES[name], []
    steps = [[f"sequence=refold_{sequence}", *arguments.option]
             for sequence in family.sequences]
    if arguments.rules:
        steps = [[f"rules={arguments.rules}", *arguments.option]]
        family = family._replace(gone=None)
    if arguments.subsets:
        rules = [line.split()[0] for line in pipe(["refold", "list"], "").splitlines()]
        off = random.Random(seeds[0]).sample(rules, len(rules) // 3)
        partial = [options + ["exclude=" + ",".join(off)] for options in steps]
        # Stock cannot run every op that a subset leaves, so finish the job.
        steps, family = partial + steps, family._replace(gone=None)
    programs = generate(name, seeds, stock_runs_it=arguments.subsets or bool(arguments.rules))
    if arguments.print:
        print(module_of(programs))
        return []
    try:
        check(family, programs, steps)
    except Failed as whole:
        for seed, program in zip(seeds, programs):
            try:
                check(family, [program], steps)
            except Failed as failure:
                faults.append(f"{name} --seed {seed} --count 1: {failure}")
        return faults or [f"{name} --seed {seeds[0]} --count {BATCH}: {whole}"]
    return []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", choices=FAMILIES)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--option", action="append", default=[],
                        help="an option of the refold pass")
    parser.add_argument("--rules", help="selectors to apply in place of the sequences")
    parser.add_argument("--subsets", action="store_true",
                        help="first apply a random two thirds of the rules")
    parser.add_argument("--print", action="store_true",
                        help="print the programs and run nothing")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    failed = False
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in arguments.families:
            batches = [pool.submit(run_batch, arguments, name, seeds[i:i + BATCH])
                       for i in range(0, len(seeds), BATCH)]
            faults = [fault for batch in batches for fault in batch.result()]
            print(*faults[:5], f"{name}: {len(seeds) - len(faults)} right, "
                  f"{len(faults)} wrong", sep="\n", file=sys.stderr)
            failed |= bool(faults)
    return failed


if __name__ == "__main__":
    sys.exit(main())
