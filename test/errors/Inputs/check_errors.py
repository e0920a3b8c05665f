"""check_errors.py FOLDER PLUGIN: each .pdll fails as its `// ERROR:` says."""
import pathlib
import re
import subprocess
import sys

SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    BODY : !transform.any_op
    transform.yield
  }
}"""
BODIES = ['transform.refold.apply_rules ["FILE"] to %root',
          "transform.apply_patterns to %root "
          '{ transform.apply_patterns.refold.rules ["FILE"] }']

folder, plugin = pathlib.Path(sys.argv[1]), sys.argv[2]
payload, faults = folder / "input.mlir", []
for rules in sorted(folder.glob("*.pdll")):
    text = rules.read_text()
    found = re.search("// ERROR: (.*)", text)
    line = text.count("\n", 0, found.start()) + 1
    expected = (rf"{rules.name}:{line}:\d+: error: rule 'Faulty': .*" +
                re.escape(found[1]))
    commands = [["refold-opt", payload, f"--refold=rules={rules}"],
                ["refold", "explain", payload, f"--rules={rules}"]]
    for number, body in enumerate(BODIES):
        script = rules.with_suffix(f".{number}.mlir")
        script.write_text(SCRIPT.replace("BODY", body.replace("FILE", rules.name)))
        commands.append([
            "mlir-opt", payload, f"--load-dialect-plugin={plugin}",
            f"--transform-preload-library=transform-library-paths={script}",
            "--transform-interpreter"])
    for command in commands:
        done = subprocess.run(command, text=True, capture_output=True, timeout=120)
        if done.returncode != 1 or not re.search(expected, done.stderr):
            faults.append(f"{command}: exit {done.returncode}\n{done.stderr[:600]}")
sys.exit("\n".join(faults) or None)
