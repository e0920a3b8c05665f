"""Fails if `verify --all` accepts a mutant of the shipped rules that is wrong when run."""
import argparse
import collections
import concurrent.futures
import functools
import os
import pathlib
import random
import subprocess
import sys
import tempfile

from mutants import mutants_of
from toolchain import Failed, execute, refold

ROOT = pathlib.Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "test/random"))
import fuzz  # noqa: E402

# The random programs for the rules in each folder, whose values Python computes.
FAMILIES = {"shape": ["shapes"], "tensor": ["reshapes", "views", "composed", "transfers"],
            "vector/fold": ["extracts", "layouts"], "vector": ["reductions", "outer"]}
PROGRAMS = 40
UNLOADED, REFUTED, REFUSED = "does not load", "refuted", "refused"
SAME_CODE, SAME_VALUES, MISSED, CRASHED = "same code", "same values", "MISSED", "CRASHED"


def run(argv, folder, text=None):
    """With the rule files in `folder` in place of the shipped ones."""
    return subprocess.run(argv, input=text, text=True, capture_output=True, timeout=900,
                          env={**os.environ, "REFOLD_RULE_PATH": folder})


def verdict(mutant, folder):
    """None if it is accepted. Only rules that hold the edit are proved, a few at first."""
    for rules in filter(None, [mutant.rules[:1], mutant.rules[1:2], mutant.rules[2:]]):
        done = run(["refold", "verify", "--all", "--allow-bounded", "--timeout=5",
                    "--rules=" + ",".join(rules)], folder)
        if done.returncode not in (0, 1, 2):
            return CRASHED
        if done.returncode == 1:
            return REFUTED
        if done.returncode == 2:
            return REFUSED if "[1/" in done.stderr else UNLOADED
    return None


@functools.cache
def programs_of(family):
    programs = fuzz.generate(family, range(PROGRAMS), stock_runs_it=True)
    return fuzz.module_of(programs), [line for p in programs for line in p.expected]


def rewritten(family, bits, folder):
    sequence = fuzz.FAMILIES[family].sequences[0]
    settings = f" settings=register_bits={bits}" if family == "reductions" else ""
    done = run(["refold-opt", f"--refold=sequence=refold_{sequence}{settings}"], folder,
               programs_of(family)[0])
    return done.stdout if done.returncode == 0 else None


original = functools.cache(functools.partial(rewritten, folder=""))


def second_opinion(mutant, folder):
    """From programs that the prover has not seen, and values that it has not computed."""
    outcome = SAME_CODE
    for family in next(names for prefix, names in FAMILIES.items()
                       if mutant.path.is_relative_to(prefix)):
        for bits in (128, 256, 512) if family == "reductions" else (256,):
            module = rewritten(family, bits, folder)
            if module is None:
                return MISSED
            if module == original(family, bits):
                continue
            # The mutant may leave ops that stock MLIR cannot run.
            for sequence in ["lower_shapes", *fuzz.FAMILIES[family].sequences]:
                module = refold(module, f"sequence=refold_{sequence}",
                                then="--reconcile-unrealized-casts")
            try:
                if execute(module) != programs_of(family)[1]:
                    return MISSED
            except Failed:
                return MISSED
            outcome = SAME_VALUES
    return outcome


def examine(mutant):
    text = (ROOT / "rules" / mutant.path).read_text()
    with tempfile.TemporaryDirectory() as folder:
        edited = pathlib.Path(folder, mutant.path)
        edited.parent.mkdir(parents=True)
        edited.write_text(text[:mutant.start] + mutant.text + text[mutant.end:])
        return verdict(mutant, folder) or second_opinion(mutant, folder)


def describe(mutant):
    text = (ROOT / "rules" / mutant.path).read_text()
    old, new = (" ".join(part.split()) for part in (text[mutant.start:mutant.end], mutant.text))
    column = mutant.start - text.rfind("\n", 0, mutant.start)
    return f"rules/{mutant.path}:{mutant.line}:{column}: {mutant.kind} `{old}` => `{new}`"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, help="the size of a sample; all by default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="text that a mutant's description must hold")
    parser.add_argument("--skip", type=pathlib.Path, help="the output of a run to go on from")
    arguments = parser.parse_args()
    mutants = [m for m in mutants_of(ROOT / "rules") if arguments.only in describe(m)]
    random.Random(arguments.seed).shuffle(mutants)
    done = arguments.skip.read_text() if arguments.skip else ""
    mutants = [m for m in mutants[:arguments.count] if describe(m) not in done]
    counts = collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        for mutant, outcome in zip(mutants, pool.map(examine, mutants)):
            counts[outcome] += 1
            print(f"{outcome:14}{describe(mutant)}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return MISSED in counts or CRASHED in counts or (counts.total() >= 20 and REFUTED not in counts)


if __name__ == "__main__":
    sys.exit(main())
