"""check_pairs.py FILE: each pair of programs in FILE gets the verdict that it states.

A pair starts with `VERDICT[: part of the detail] | (arguments) -> type`. Its old ops follow,
then a line `=>`, then its new ops. Both sides call their result `%r`.
"""
import pathlib
import re
import subprocess
import sys
import tempfile

PAIR = re.compile(r"^(\w+)(?:: (.*))? \| (\(.*\)) -> (.*)\n((?:  .*\n)*)=>\n((?:  .*\n)*)", re.M)
RULE = pathlib.Path(__file__).with_name("race.pdll")


def check(pair, settings):
    verdict, detail, arguments, result, old, new = pair.groups()
    program = (f"func.func @f{arguments} -> {result} {{\n%true = arith.constant true\n"
               f"%pair = scf.if %true -> ({result}) {{\n{old}scf.yield %r : {result}\n"
               f"}} else {{\n{new}scf.yield %r : {result}\n}}\nreturn %pair : {result}\n}}\n")
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(program)
        file.flush()
        done = subprocess.run(["refold", "verify", f"--rules={RULE}", "--timeout=120", *settings,
                               file.name], text=True, capture_output=True)
    code = {"proved": 0, "refuted": 1}.get(verdict, 2)
    if done.returncode != code or f" 1 {verdict}" not in done.stdout or \
            (detail or "") not in done.stdout:
        return f"{pair[0]}{done.stdout}{done.stderr}"


text = pathlib.Path(sys.argv[1]).read_text()
pairs = list(PAIR.finditer(text))
assert len(pairs) == text.count("\n=>\n") > 0, "a pair is malformed"
sys.exit("\n".join(filter(None, (check(pair, sys.argv[2:]) for pair in pairs))) or None)
