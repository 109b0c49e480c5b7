"""A second language server. It puts every definition on the first line of the file that is asked about,
and its references there and at the cursor.

With `--announce` it also marks that line with an error once it has the file, so that a test can wait for it.
With `--unknown` its hover says that it knows nothing.
With `--gate FILE` it holds each answer about a document back until FILE exists.
"""

import json
import os
import sys
import time


def send(**fields):
    body = json.dumps({"jsonrpc": "2.0", **fields})
    sys.stdout.write(f"Content-Length: {len(body)}\r\n\r\n{body}")
    sys.stdout.flush()


hover = "Unknown" if "--unknown" in sys.argv else "from the second server"

for header in sys.stdin.buffer:
    if header.lower().startswith(b"content-length"):
        sys.stdin.buffer.readline()
        message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
        start = {"line": 0, "character": 2}
        uri = (message.get("params") or {}).get("textDocument", {}).get("uri")
        first_line = {"uri": uri, "range": {"start": start, "end": start}}
        asked = (message.get("params") or {}).get("position")
        providers = {f"{name}Provider": True for name in ["definition", "references", "hover"]}
        results = {
            "initialize": {"capabilities": {**providers, "textDocumentSync": 1}},
            "textDocument/definition": [first_line],
            "textDocument/references": [first_line, {"uri": uri, "range": {"start": asked, "end": asked}}],
            "textDocument/hover": {"contents": {"kind": "plaintext", "value": hover}},
        }
        while asked and "--gate" in sys.argv and not os.path.exists(sys.argv[-1]):
            time.sleep(0.02)
        if "id" in message:
            send(id=message["id"], result=results.get(message.get("method")))
        elif message["method"] == "textDocument/didOpen" and "--announce" in sys.argv:
            error = {"range": {"start": start, "end": start}, "severity": 1, "message": "opened"}
            send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": [error]})
