"""coverage.py ROOT: fails if a shipped rule lacks one of its kinds of test, or
no test reaches a reason that a guard states."""
import os
import pathlib
import re
import sys
import tempfile

from check_rules import directives, rewrite
from toolchain import pipe

# These match by structure alone.
UNGUARDED = """AssumingAllOfOne AssumingAllOfTrue AssumingAllOfFalse
 AssumingOfConstant CstrRequire DimOfCast DimOfConcat DimOfEmpty DimOfFromElements
 DimOfGenerate DimOfIndexCast DimOfReshape DimOfSplat
 ExtractOfIndexCast TransposeOfTranspose""".split()


def fired_in_random_programs(root):
    """The rules that fire in the programs of test/random."""
    sys.path.insert(0, str(root / "test/random"))
    import fuzz
    fired = set()
    for name, family in fuzz.FAMILIES.items():
        seeds = range(50 if name == "checked" else 200 if name != "optimized" else 0)
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as module:
            module.write(fuzz.module_of(fuzz.generate(name, seeds)))
            module.flush()
            _, firings = rewrite(module.name, f"sequence=refold_{family.sequences[0]}")
        fired |= {rule for rule, _ in firings}
    return fired


def stated_reasons(path):
    """The (line, reason) of each `Require` and `WarnUnless`."""
    text = re.sub("//.*", "", path.read_text())
    for guard in re.finditer(r'\b(?:Require|WarnUnless)\((?:"(?:\\.|[^"\\])*"|[^";])*;', text):
        line = text.count("\n", 0, guard.start()) + 1
        reason = re.search(r'attr<"\\"([^"]*)\\"">\s*\);$', guard[0])
        if not reason:
            sys.exit(f"{path}:{line}: the reason is no literal")
        yield line, reason[1]


def unreached_reasons(root, tests):
    """A test must give a reason in full, or a short one would stand for many."""
    declined = {reason for path in tests for _, reason, _ in directives(path, "DECLINES")}
    # No shipped rule misuses a word of the prelude, so rules of the tests' own do.
    explained = {reason for path in (root / "test/language").glob("*.test")
                 for reason in re.findall(r"^ *// CHECK(?:-NEXT)?: .* declined: (.*)",
                                          path.read_text(), re.M)}
    return {f"{path.relative_to(root)}:{line}: `{reason}`"
            for path in (root / "rules").rglob("*.pdll") for line, reason in stated_reasons(path)
            if reason not in declined
            and not (path.is_relative_to(root / "rules/prelude") and reason in explained)}


def main(root):
    rules = {line.split()[0] for line in pipe(["refold", "list"], "").splitlines()}
    tests = [path for folder in ("rules", "driver")
             for path in (root / "test" / folder).rglob("*.mlir")]

    def named(word, paths):
        return {rule for path in paths for rule, _, _ in directives(path, word)}

    executed = named("FIRES", [p for p in tests if "%execute" in p.read_text()])
    mirrors = [root / "test" / path.relative_to(root).with_suffix(".mlir")
               for path in (root / "rules").rglob("*.pdll")
               if re.search("^Pattern ", path.read_text(), re.M)]
    gaps = {
        "has no test file": {os.fspath(p) for p in mirrors if not p.exists()},
        "fires in no test": rules - named("FIRES", tests),
        "declines in no test": rules - named("DECLINES", tests) - set(UNGUARDED),
        "is the reason in no test": unreached_reasons(root, tests),
        "is never run": rules - executed - fired_in_random_programs(root),
    }
    return "\n".join(f"{name} {gap}" for gap, names in gaps.items()
                     for name in sorted(names)) or None


sys.exit(main(pathlib.Path(sys.argv[1])))
