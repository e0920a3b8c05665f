"""The stock pipelines that users run after refold, for many modules at a time."""
import collections
import os
import re
import signal
import subprocess

from toolchain import Failed, pipe, run_lowered

SCRIPT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "Inputs", "vectorize.mlir")
LOAD = f'--transform-preload-library=transform-library-paths="{SCRIPT}"'
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
IDENTITY = BUFFERIZE + " function-boundary-type-conversion=identity-layout-map"
INLINE = ["--inline", "--symbol-dce"]


def script(entry_point):
    return [LOAD, f"--transform-interpreter=entry-point={entry_point}", "--canonicalize"]


# The passes on tensors, and the way to bufferize.
PIPELINES = {
    "plain": ([], BUFFERIZE),
    "identity": ([], IDENTITY),
    "canonicalize": (["--canonicalize", "--cse"], BUFFERIZE),
    "fuse": (["--linalg-fuse-elementwise-ops", "--fold-tensor-subset-ops", "--canonicalize"],
             BUFFERIZE),
    "vectorize": (script("vectorize"), IDENTITY),
    "tile": (script("rows"), IDENTITY),
    "columns": (script("columns"), IDENTITY),
    "masked": (script("masked"), IDENTITY),
    "inline": (INLINE, BUFFERIZE),
    "inline_vectorize": (INLINE + script("vectorize"), IDENTITY),
}
BEFORE_BUFFERS = """--lower-vector-multi-reduction --lower-vector-mask --shape-to-shape-lowering
 --convert-shape-to-std --convert-shape-constraints --convert-elementwise-to-linalg""".split()
AFTER_BUFFERS = """--convert-linalg-to-loops --convert-bufferization-to-memref
 --convert-vector-to-scf --fold-memref-alias-ops --expand-strided-metadata""".split()
TO_LLVM = """--affine-expand-index-ops --lower-affine --convert-scf-to-cf --convert-vector-to-llvm
 --finalize-memref-to-llvm --convert-to-llvm --reconcile-unrealized-casts""".split()

# @counted stands in for malloc, and @report prints and resets its count.
COUNTER = """llvm.mlir.global internal @allocated(0 : i64) : i64
llvm.func @counted(%size: i64) -> !llvm.ptr {
  %count = llvm.mlir.addressof @allocated : !llvm.ptr
  %old = llvm.load %count : !llvm.ptr -> i64
  %new = llvm.add %old, %size : i64
  llvm.store %new, %count : i64, !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %memory = llvm.call @calloc(%size, %one) : (i64, i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}
llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.mlir.global internal constant @format("\\0Aallocated %ld\\0A\\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @report() {
  %count = llvm.mlir.addressof @allocated : !llvm.ptr
  %total = llvm.load %count : !llvm.ptr -> i64
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %n = llvm.call @printf(%format, %total) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, i64) -> i32
  %zero = llvm.mlir.constant(0 : i64) : i64
  llvm.store %zero, %count : i64, !llvm.ptr
  llvm.return
}
llvm.func @signal(i32, !llvm.ptr) -> !llvm.ptr"""
# The runner's own handler of a crash can hang on the heap that a wrong program has spoilt.
DEFAULT_SIGNALS = "%default = llvm.mlir.zero : !llvm.ptr\n" + "".join(
    f"%{s.name} = llvm.mlir.constant({s.value} : i32) : i32\n"
    f"llvm.call @signal(%{s.name}, %default) : (i32, !llvm.ptr) -> !llvm.ptr\n"
    for s in (signal.SIGABRT, signal.SIGSEGV))


OPT = ["mlir-opt", "--mlir-disable-threading", "--mlir-print-local-scope"]
SPLIT = "// -----\n"
# With a reproducer to write, a pass that crashes fails only its own module.
SURVIVE = ["--verify-each=false", f"--mlir-pass-pipeline-crash-reproducer={os.devnull}"]

VARIANTS = {
    "families": ["lower_shapes", "fold_tensors", "fold_vectors", "lower_reductions"],
    "optimize": ["optimize"],
}

# `lines` is None after a failure, which `note` then describes. `gathers` counts the
# linalg ops with that attribute that were not vectorized.
Run = collections.namedtuple("Run", "lines allocated note gathers", defaults=[0])


def in_halves(job, items):
    """One result for each item. Where `job` fails as a whole, halving finds the cause."""
    try:
        return job(items) if items else []
    except Failed as failure:
        if len(items) == 1:
            return [failure]
        half = len(items) // 2
        return in_halves(job, items[:half]) + in_halves(job, items[half:])


def compile_each(modules, passes, name):
    """Each module after `passes`, or a `Failed`."""
    def job(some):
        done = subprocess.run([*OPT, "--split-input-file", *passes],
                              input=SPLIT.join(some), text=True, capture_output=True, timeout=600)
        parts = done.stdout.split(SPLIT)
        if done.returncode not in (0, 1) or len(parts) != len(some):
            raise Failed(f"{name} exits with {done.returncode}: {done.stderr[:300]}")
        return [part if "func.func" in part else Failed(f"{name} does not compile it")
                for part in parts]

    return in_halves(job, modules)


def bufferize(modules, pipeline):
    passes, to_buffers = PIPELINES[pipeline]
    return compile_each(modules, [*passes, *BEFORE_BUFFERS, to_buffers], pipeline)


def merge(modules):
    """One module, in which the symbols that module N defines end in `.N`."""
    declarations, definitions = set(), []
    for number, module in enumerate(modules):
        lines = module.strip().splitlines()[1:-1]
        outside = {line for line in lines if re.match(r"  func\.func .*[^{]$", line)}
        text = "\n".join(line for line in lines if line not in outside)
        kept = re.findall(r"@\w+", "".join(outside))
        declarations |= outside
        definitions.append(re.sub(r"@\w+", lambda m: m[0] + f".{number}" * (m[0] not in kept),
                                  text))
    return "\n".join([*declarations, *definitions])


def run_together(modules):
    lowered = pipe([*OPT, "--verify-each=false", *AFTER_BUFFERS, *TO_LLVM], merge(modules))
    parts = re.split(r"^(?=  llvm\.(?:func|mlir\.global) )", lowered.strip()[:-1], flags=re.M)[1:]
    owners = [re.match(r".*?@\w+(?:\.(\d+))?", part)[1] for part in parts]
    stuck = {owner for owner, part in zip(owners, parts)
             if re.search(r" (builtin|vector|memref|affine|arith|scf|linalg)\.[a-z]", part)}
    ready = [str(number) for number in range(len(modules)) if str(number) not in stuck]
    calls = "".join(f"llvm.call @main.{number}() : () -> ()\nllvm.call @report() : () -> ()\n"
                    for number in ready)
    code = "".join(part for owner, part in zip(owners, parts) if owner not in stuck)
    printed = run_lowered(
        f"{code.replace('llvm.call @malloc(', 'llvm.call @counted(')}{COUNTER}\n"
        f"llvm.func @main() {{\n{DEFAULT_SIGNALS}{calls}llvm.return\n}}", "-O0", timeout=30)
    pieces = re.split(r"^allocated (\d+)$", "\n".join(printed), flags=re.M)
    runs = {number: Run(pieces[2 * i].strip().splitlines(), int(pieces[2 * i + 1]), "")
            for i, number in enumerate(ready)}
    return [runs.get(str(number), Failed("some op is not lowered"))
            for number in range(len(modules))]


def run(modules):
    """A `Run` of @main for each result of `bufferize`. Equal modules run once."""
    distinct = list(dict.fromkeys(m for m in modules if not isinstance(m, Failed)))
    # These passes often crash, and halving would take long to find where.
    outcomes = dict(zip(distinct, compile_each(distinct, [*AFTER_BUFFERS, *SURVIVE], "lowering")))
    distinct = [module for module in distinct if not isinstance(outcomes[module], Failed)]
    outcomes |= zip(distinct, in_halves(run_together, distinct))
    return [Run(None, 0, str(outcome)[:300]) if isinstance(outcome, Failed) else outcome
            for outcome in (outcomes.get(module, module) for module in modules)]


def rewritten(modules, sequences):
    passes = [f"--refold=sequence=refold_{sequence}" for sequence in sequences]
    printed = pipe(["refold-opt", "--split-input-file", "--mlir-disable-threading", *passes,
                    "--reconcile-unrealized-casts"], SPLIT.join(modules))
    return [module.strip() + "\n" for module in printed.split(SPLIT)]


def outcomes(jobs):
    """The `Run` of each (module, pipeline)."""
    buffers = {}
    for pipeline in PIPELINES:
        modules = list(dict.fromkeys(module for module, name in jobs if name == pipeline))
        for module, result in zip(modules, bufferize(modules, pipeline)):
            buffers[module, pipeline] = result
    return {job: outcome._replace(gathers=str(buffers[job]).count("{gather"))
            for job, outcome in zip(buffers, run(list(buffers.values())))}


def numbers_in(lines):
    text = "\n".join(line for line in lines if not line.startswith("Unranked Memref"))
    return re.findall(r"-?\d+", text)


def breach(before, after, counts_bytes):
    """How `after` breaks the pipeline law, if it does."""
    if after.lines is None or before.lines is None:
        return after.note or before.note
    if numbers_in(after.lines) != numbers_in(before.lines):
        return f"printed {numbers_in(after.lines)}, not {numbers_in(before.lines)}"
    if after.gathers > before.gathers:
        return "a linalg op is no longer vectorized"
    if counts_bytes and after.allocated > before.allocated:
        return f"allocates {after.allocated} bytes, not {before.allocated}"
    return None
