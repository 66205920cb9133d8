"""A server of the revision that has no sessions, over HTTP on loopback. It notes each call in the file `calls`."""

import os
import socket

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("modern")


@server.tool()
def act(die: bool, context: Context) -> str:
    with open("calls", "a") as calls:
        print(die, file=calls)
    if die:
        os._exit(1)
    return f"acted under {context.protocol_version}"


listener = socket.create_server(("127.0.0.1", 0))
print("port", listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([listener])
