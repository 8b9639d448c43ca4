"""An MCP server over stdio that speaks only the version given, and whose one tool answers with the result given."""

import json
import sys
from pathlib import Path

version, result = sys.argv[1], json.loads(sys.argv[2])
about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "plain", "version": "1"}}
results = {"tools/list": {"tools": [{"name": "read", "inputSchema": {"type": "object"}}]}, "tools/call": result}
if version < "2026":
    results["initialize"] = about | {"protocolVersion": version}

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    if request["method"] == "tools/call":
        with Path("calls.txt").open("a") as log:
            log.write(f"{sys.prefix}\n")
    if request["method"] in results:
        answer = {"result": results[request["method"]]}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
