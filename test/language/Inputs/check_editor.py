"""check_editor.py DATABASE: the language server finds no error in any file of it."""
import json
import pathlib
import re
import subprocess
import sys


def message(method, number=None, **params):
    fields = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(fields if number is None else {**fields, "id": number})


database = pathlib.Path(sys.argv[1])
files = list(map(pathlib.Path, re.findall('filepath: "(.*)"', database.read_text())))
session = [
    message("initialize", 0, processId=1, rootPath="/", capabilities={}),
    *(message("textDocument/didOpen", textDocument={
        "uri": file.as_uri(), "languageId": "pdll", "version": 1, "text": file.read_text()})
      for file in files),
    message("shutdown", 1), message("exit")]
replies = subprocess.run(
    ["mlir-pdll-lsp-server", "--input-style=delimited", "--log=error",
     f"--pdll-compilation-database={database}"],
    input="\n// -----\n".join(session) + "\n", text=True, capture_output=True, timeout=300).stdout
reports = [reply["params"]
           for reply in map(json.loads, re.split(r"Content-Length: \d+\s*", replies)[1:])
           if reply.get("method") == "textDocument/publishDiagnostics"]
assert len(reports) == len(files) > 0
sys.exit("\n".join(f"{report['uri']}: {report['diagnostics']}"
                   for report in reports if report["diagnostics"]) or None)
