"""interrupt.py FOLDER COMMAND...: fails unless Ctrl-C ends COMMAND and leaves FOLDER empty."""
import os
import signal
import subprocess
import sys

folder, command = sys.argv[1], sys.argv[2:]
os.makedirs(folder)
process = subprocess.Popen(
    command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True,
    env={**os.environ, "TMPDIR": os.path.abspath(folder)},
    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
# It is under way once it reports progress, or its stand-in for mlir-pdll says so.
if "REFOLD_PDLL" in os.environ:
    open("started").read()
else:
    process.stderr.readline()
os.killpg(process.pid, signal.SIGINT)
process.communicate(timeout=60)
if process.returncode != -signal.SIGINT or os.listdir(folder):
    sys.exit(f"exit code {process.returncode}; left behind: {os.listdir(folder)}")
