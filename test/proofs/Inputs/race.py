"""Races `refold verify` against execution on seeded random rewrites, and fails if it proves one
whose sides differ."""
import argparse
import collections
import concurrent.futures
import functools
import os
import sys

from race_inputs import allows, is_wrong, trials
from race_pairs import FAMILIES, family_of, generate
from race_prover import VERDICTS, function, verdicts
from race_runner import execute
from toolchain import Failed, pipe

BATCH = 100
# A pair is idle if no input was found on which its old side is defined.
BEHAVIOURS = "agrees differs idle".split()
Result = collections.namedtuple("Result", "seed verdict behaviour report evidence")


def describe(trial):
    values = [f"sizes {list(value.shape)} at {value.items.start}" if v.arguments[1] == "heap"
              else value.items for v, value in trial.values.items()]
    return f"arguments {values}" + f" and heap {trial.heap}" * bool(trial.heap)


def judge(tried, old_runs, new_runs):
    """How a pair behaves, and the input that shows a difference."""
    evidence, new_runs = "", iter(new_runs)
    for trial, old in zip(tried, old_runs, strict=True):
        new = next(new_runs) if trial.new else None
        for side, modelled, run in ("old", trial.old, old), ("new", trial.new, new):
            if run and not allows(modelled, run):
                raise Failed(f"on {describe(trial)}, the {side} side gives {run}, "
                             f"and its model {modelled}")
        # The runs match the model, so this covers each difference between them.
        if is_wrong(trial) and not evidence:
            if new and allows(trial.old, new):
                new = f"may be {next(o for o in trial.new if not allows(trial.old, o))}"
            evidence = f"on {describe(trial)}\n  old: {old}\n  new: {new or 'undefined'}"
    return "differs" if evidence else "agrees" if tried else "idle", evidence


def race(timeout, seeds):
    pairs = [generate(seed) for seed in seeds]
    tried = [trials(pair) for pair in pairs]
    try:
        runs = execute([job for pair, each in zip(pairs, tried) for job in (
            (pair, pair.old, each), (pair, pair.new, [trial for trial in each if trial.new]))])
        judged = list(map(judge, tried, runs[::2], runs[1::2]))
        found = verdicts(pairs, timeout)
    except Failed as failure:
        if len(seeds) == 1:
            return [Result(seeds[0], "broken", "idle", str(failure), "")]
        half = len(seeds) // 2
        results = race(timeout, seeds[:half]) + race(timeout, seeds[half:])
        if all(result.verdict != "broken" for result in results):
            results[0] = Result(seeds[0], "broken", "idle", f"in {seeds}: {failure}", "")
        return results
    return [Result(seed, found[seed][0], behaviour, found[seed][1], evidence)
            for seed, (behaviour, evidence) in zip(seeds, judged)]


def print_table(results):
    counts = collections.Counter((family, r.verdict, r.behaviour) for r in results
                                 for family in (family_of(r.seed), "all"))
    columns = [v for v in [*VERDICTS, "declined", "broken"] if any(r.verdict == v for r in results)]
    print(f"{' / '.join(BEHAVIOURS)}\n{'':8}", *(f"{column:>14}" for column in columns))
    for family in [*FAMILIES, "all"]:
        print(f"{family:8}", *(f"{'/'.join(str(counts[family, v, b]) for b in BEHAVIOURS):>14}"
                               for v in columns))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--family", choices=FAMILIES, help="skip the seeds of other families")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=int, default=1, help="the prover's seconds for a goal")
    parser.add_argument("--print", action="store_true", help="print the pairs and run nothing")
    parser.add_argument("--doubts", action="store_true", help="list the pairs that are refuted "
                        "with no difference seen, and those that are left undecided")
    arguments = parser.parse_args()
    seeds = [seed for seed in range(arguments.seed, arguments.seed + arguments.count)
             if arguments.family in (None, family_of(seed))]
    if arguments.print:
        for pair in map(generate, seeds):
            print(f"// From {pair.law}\n{pipe(['mlir-opt'], function(pair))}", end="")
        return 0
    with concurrent.futures.ProcessPoolExecutor(arguments.jobs) as pool:
        results = [result for batch in pool.map(
            functools.partial(race, arguments.timeout),
            [seeds[i:i + BATCH] for i in range(0, len(seeds), BATCH)]) for result in batch]

    faults = [r for r in results if r.verdict == "broken"
              or (r.verdict, r.behaviour) == ("proved", "differs")]
    doubts = [r for r in results if arguments.doubts and r not in faults and r.verdict != "proved"
              and (r.verdict, r.behaviour) != ("refuted", "differs")]
    for label, group in ("doubt", doubts), ("FAULT", faults):
        for r in group:
            print(f"{label}: --seed {r.seed} --count 1 ({family_of(r.seed)}): {r.verdict}, "
                  f"{r.behaviour}", *filter(None, (r.report, r.evidence)), sep="\n  ")
    print_table(results)
    shares = {"are proved": sum(r.verdict == "proved" for r in results),
              "differ": sum(r.behaviour == "differs" for r in results)}
    scarce = [what for what, n in shares.items() if len(results) >= 100 and n < len(results) / 10]
    for what in scarce:
        print(f"FAULT: the sample shows little, since hardly any pairs {what}")
    print(f"{len(results)} pairs, {len(faults)} faults")
    return bool(faults or scarce)


if __name__ == "__main__":
    sys.exit(main())
