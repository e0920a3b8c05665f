"""check_rules.py FILE SELECTORS [SETTINGS]

Prints FILE after the rules. Fails unless the rules named by `// FIRES:` rewrite
the function below it, and those named by `// DECLINES:` match it in structure
and then leave it alone.
"""
import re
import subprocess
import sys


def directives(path, word):
    """Each rule that `word` names, with the lines of the function below."""
    lines = open(path).read().splitlines()
    for number, line in enumerate(lines, 1):
        if line.startswith(f"// {word}:"):
            end = lines.index("}", number) + 1
            for rule in line.split()[2:]:
                yield rule, range(number, end + 1)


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


def declined(path, rule, settings):
    explained = subprocess.run(
        ["refold", "explain", path, f"--rules={rule}", f"--settings={settings}"],
        text=True, capture_output=True, check=True).stdout
    return [int(line) for line in re.findall(
        r":(\d+):\d+: .* is not rewritten\n.* declined: ", explained)]


def main(path, selectors, settings="weigh_cost=false"):
    output, firings = rewrite(path, f"rules={selectors}", f"settings={settings}")
    print(output)
    faults = [f"{rule} does not fire below line {lines[0]}"
              for rule, lines in directives(path, "FIRES")
              if not any((rule, line) in firings for line in lines)]
    faults += [f"{rule} does not decline below line {lines[0]}"
               for rule, lines in directives(path, "DECLINES")
               if any((rule, line) in firings for line in lines)
               or not set(declined(path, rule, settings)) & set(lines)]
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
