"""A second language server. It puts every definition on the first line of the file that is asked about.

With `--announce` it also marks that line with an error once it has the file, so that a test can wait for it.
"""

import json
import sys


def send(**fields):
    body = json.dumps({"jsonrpc": "2.0", **fields})
    sys.stdout.write(f"Content-Length: {len(body)}\r\n\r\n{body}")
    sys.stdout.flush()


for header in sys.stdin.buffer:
    if header.lower().startswith(b"content-length"):
        sys.stdin.buffer.readline()
        message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
        start = {"line": 0, "character": 2}
        uri = (message.get("params") or {}).get("textDocument", {}).get("uri")
        results = {
            "initialize": {"capabilities": {"definitionProvider": True, "hoverProvider": True, "textDocumentSync": 1}},
            "textDocument/definition": [{"uri": uri, "range": {"start": start, "end": start}}],
            "textDocument/hover": {"contents": {"kind": "plaintext", "value": "from the second server"}},
        }
        if "id" in message:
            send(id=message["id"], result=results.get(message.get("method")))
        elif message["method"] == "textDocument/didOpen" and "--announce" in sys.argv:
            error = {"range": {"start": start, "end": start}, "severity": 1, "message": "opened"}
            send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": [error]})
