"""check_cases.py FOLDER: each NAME.pdll takes NAME.mlir to what its CHECK lines say.

A rule file that starts with `// As in stock PDL.` must do so under MLIR's own
interpreter too, and any other must be PDLL that stock `mlir-pdll` compiles, unless
it starts with `// refold alone`. `// OPTIONS:` adds options for refold's tools.
"""
import concurrent.futures
import os
import pathlib
import re
import subprocess
import sys

from toolchain import Failed, pipe

UNREGISTERED = "--allow-unregistered-dialect"
# A build with sanitizers puts its own `mlir-opt` on the path, which has no test passes.
STOCK_OPT = os.path.join(os.environ["LLVM_LIBRARY_DIR"], "../bin/mlir-opt")


def stock_pdl(rules):
    """Compiled as an editor sees the file."""
    folder = rules.with_suffix(".editor")
    pipe(["refold", "compile", rules, f"--editor={folder}", *options_of(rules)], "")
    includes = re.search('includes: "(.*)"',
                         (folder / "pdll_compile_commands.yml").read_text())[1]
    return subprocess.run(
        ["mlir-pdll", "-x=mlir", rules, *(f"-I{path}" for path in includes.split(";"))],
        text=True, capture_output=True)


def options_of(rules):
    found = re.search("// OPTIONS: (.*)", rules.read_text())
    return [UNREGISTERED, *(found[1].split() if found else [])]


def check(rules):
    payload, text = rules.with_suffix(".mlir"), rules.read_text()
    compiled = rules.with_suffix(".mlirbc")
    try:
        pipe(["refold", "compile", rules, "-o", compiled, *options_of(rules)], "")
        output = pipe(["refold-opt", payload, f"--refold=rules={compiled}",
                       *options_of(rules)], "")
        pipe(["FileCheck", payload], output)
        if text.startswith("// refold alone"):
            return None
        stock = stock_pdl(rules)
        # It cannot parse the attributes of dialects, but an editor does not try.
        errors = [line for line in stock.stderr.splitlines()
                  if line.startswith(str(rules.parent)) and "error:" in line]
        if errors:
            return f"{rules.name} is no PDLL: {errors}"
        if text.startswith("// As in stock PDL."):
            # Only the generic form of PDL is sure to parse again.
            patterns = pipe(["mlir-opt", "--mlir-print-op-generic"], stock.stdout).replace(
                '"builtin.module"()', '"builtin.module"() <{sym_name = "patterns"}>', 1)
            both = pipe([STOCK_OPT, UNREGISTERED, "--test-pdl-bytecode-pass"],
                        f"{patterns}\nmodule @ir {{\n{payload.read_text()}\n}}")
            pipe(["FileCheck", payload], both[both.index("module @ir"):])
    except Failed as failure:
        return f"{rules.name}: {failure}"
    return None


os.chdir(sys.argv[1])
with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    cases = sorted(pathlib.Path(sys.argv[1]).glob("*.pdll"))
    assert cases
    sys.exit("\n".join(filter(None, pool.map(check, cases))) or None)
