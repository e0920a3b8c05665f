"""exits_with.py CODE COMMAND...: succeeds if the command exits with CODE."""
import subprocess
import sys

sys.exit(subprocess.run(sys.argv[2:]).returncode != int(sys.argv[1]))
