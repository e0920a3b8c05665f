"""check_rules.py FILE SELECTORS [SETTINGS]

Prints FILE after the rules. Fails unless the rules named by `// FIRES: A B` rewrite
the function below it, and those named by `// DECLINES: A B: reason` leave it alone.
The reason is part of what `refold explain` says for one of its ops. For a guard that
states none, it is part of the line of that guard.
"""
import functools
import pathlib
import re
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]
# What any `Holds` says, so it tells no guard from another.
UNSTATED = re.compile(r"(the condition|condition \d+ of the list) is |it holds, and ")


def directives(path, word):
    """Each rule that `word` names, with its reason and the lines of the function below."""
    lines = open(path).read().splitlines()
    for number, line in enumerate(lines, 1):
        if line.startswith(f"// {word}:"):
            end = lines.index("}", number) + 1
            rules, _, reason = line.partition(":")[2].partition(":")
            if not rules.split():
                sys.exit(f"{path}:{number}: {word} names no rule")
            if word == "DECLINES" and not reason.strip():
                sys.exit(f"{path}:{number}: write `// DECLINES: Rule: its reason`")
            for rule in rules.split():
                yield rule, reason.strip(), range(number, end + 1)


def rewrite(path, *options):
    """The rewritten IR, and the (rule, line) of every firing."""
    done = subprocess.run(
        ["refold-opt", path, "--refold=" + " ".join(options),
         "--remarks-filter-passed=refold", "--mlir-print-op-on-diagnostic=false"],
        text=True, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    return done.stdout, {(rule, int(line)) for line, rule in re.findall(
        r":(\d+):\d+: remark: \[Passed\] (\w+)", done.stderr)}


@functools.cache
def declines(path, rule, settings):
    """The (line, reason) of every op that `rule` matches in structure and leaves."""
    explained = subprocess.run(
        ["refold", "explain", path, f"--rules={rule}", f"--settings={settings}"],
        text=True, capture_output=True, check=True).stdout
    found = []
    for line, file, guard, reason in re.findall(
            r":(\d+):\d+: .* is not rewritten\n.*?(?:\((\S+):(\d+)\))? declined: (.*)", explained):
        if UNSTATED.match(reason):
            reason = (ROOT / file).read_text().splitlines()[int(guard) - 1].strip()
        found.append((int(line), reason))
    return found


def main(path, selectors, settings="weigh_cost=false"):
    output, firings = rewrite(path, f"rules={selectors}", f"settings={settings}")
    print(output)
    faults = [f"{rule} does not fire below line {lines[0]}"
              for rule, _, lines in directives(path, "FIRES")
              if not any((rule, line) in firings for line in lines)]
    for rule, wanted, lines in directives(path, "DECLINES"):
        reasons = {reason for line, reason in declines(path, rule, settings) if line in lines}
        if any((rule, line) in firings for line in lines):
            faults.append(f"{rule} fires below line {lines[0]}")
        elif not any(wanted in reason for reason in reasons):
            faults.append(f"{rule} does not decline below line {lines[0]} with `{wanted}`; "
                          f"its reasons are {sorted(reasons)}")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
