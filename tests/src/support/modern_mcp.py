"""A server of the revision that has no sessions, over HTTP on loopback. It notes each call in the file `calls`,
and the method of each request in `methods`."""

import os
import socket

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("modern")


def note(file, line):
    with open(file, "a") as lines:
        print(line, file=lines)


@server.tool()
def act(die: bool, context: Context) -> str:
    note("calls", die)
    if die:
        os._exit(1)
    return f"acted under {context.protocol_version}"


app = server.streamable_http_app()


async def noting_methods(scope, receive, send):
    if method := dict(scope.get("headers", [])).get(b"mcp-method"):
        note("methods", method.decode())
    await app(scope, receive, send)


listener = socket.create_server(("127.0.0.1", 0))
print("port", listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(noting_methods)).run([listener])
