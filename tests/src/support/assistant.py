"""Plays a coding assistant with the official MCP SDK, and prints what it was told."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main():
    program, goal, *flags = sys.argv[1:]
    server = StdioServerParameters(command=program, args=["mcp", *flags], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        told = {"tools": [tool.name for tool in (await client.list_tools()).tools]}
        told["empty"] = await call("submit_task", goal=" ")
        task = (await call("submit_task", goal=goal))["id"]
        told["followed"] = await call("follow_task", task=task, wait_seconds=600)
        told["result"] = await call("get_result", task=task)
        told["listed"] = await call("list_tasks")
        print(json.dumps(told), flush=True)
        await asyncio.to_thread(sys.stdin.read)


asyncio.run(main())
