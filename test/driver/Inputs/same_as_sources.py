"""same_as_sources.py RULES MODULES: the files under RULES rewrite as the embedded ones do."""
import re
import sys
from pathlib import Path

from toolchain import pipe

rules = Path(sys.argv[1]).resolve()
files = sorted(str(path) for path in rules.rglob("*.pdll")
               if re.search("^Pattern ", path.read_text(), re.MULTILINE))
names = [str(Path(file).relative_to(rules).with_suffix("")) for file in files]
text = open(sys.argv[2]).read().replace("}\n\nfunc.func", "}\n// -----\nfunc.func")


def rewritten(selectors):
    return pipe(["refold-opt", "--split-input-file", f"--refold=rules={','.join(selectors)}"], text)


expected = rewritten(files)
assert "multi_reduction" in text and "multi_reduction" not in expected
assert rewritten(names) == expected
