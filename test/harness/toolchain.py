"""Runs refold and the stock MLIR tools. lit.cfg.py sets the environment."""
import os
import subprocess

# Stock passes only. Left out on purpose: --canonicalize, --arith-expand and
# --fold-memref-alias-ops, each of which miscompiles some inputs as they are
# before refold. stock.py has pipelines with them.
TO_LLVM = """--loop-invariant-code-motion --lower-vector-multi-reduction
 --lower-vector-mask --shape-to-shape-lowering --convert-shape-to-std
 --convert-shape-constraints --convert-elementwise-to-linalg
 --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops
 --convert-bufferization-to-memref --convert-vector-to-scf
 --expand-strided-metadata --affine-expand-index-ops --lower-affine
 --convert-scf-to-cf --convert-vector-to-llvm --convert-arith-to-llvm
 --convert-math-to-llvm --finalize-memref-to-llvm --convert-to-llvm
 --reconcile-unrealized-casts""".split()


class Failed(Exception):
    pass


def pipe(argv, text, timeout=600):
    try:
        done = subprocess.run(argv, input=text, text=True, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failed(f"{argv[0]} hangs") from None
    if done.returncode:
        raise Failed(f"{argv[0]} exited with {done.returncode}\n"
                     f"{done.stdout[-300:]}{done.stderr[:1500]}")
    return done.stdout


def refold(module, *options, then):
    """`module` after the refold pass with `options`, and the pass `then`."""
    return pipe(["refold-opt", "--refold=" + " ".join(options), then], module)


def run_lowered(module, *options, timeout=600):
    """The lines that @main of a module of the LLVM dialect prints."""
    libraries = ",".join(
        os.path.join(os.environ["LLVM_LIBRARY_DIR"], f"libmlir_{name}.so")
        for name in ("c_runner_utils", "runner_utils"))
    printed = pipe(["mlir-runner", "-e", "main", "--entry-point-result=void",
                    f"--shared-libs={libraries}", *options], module, timeout)
    return [line.strip() for line in printed.splitlines()]


def execute(module):
    return run_lowered(pipe(["mlir-opt", *TO_LLVM], module))
