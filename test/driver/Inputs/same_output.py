"""same_output.py RUNS MODULES: each module comes out alike in every run."""
import sys

from toolchain import pipe

text = open(sys.argv[2]).read().replace("}\n\nfunc.func", "}\n// -----\nfunc.func")
command = ["refold-opt", "--refold", "--split-input-file"]
expected = pipe([*command, "--mlir-disable-threading"], text)
assert "multi_reduction" not in expected
for _ in range(int(sys.argv[1])):
    assert pipe(command, text) == expected
