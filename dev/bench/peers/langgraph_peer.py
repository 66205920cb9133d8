"""The standard task on LangGraph, checkpointed to SQLite after every step.

Without --url the model answers in process. The peer gets its cheapest honest set-up: plain
dicts and aiohttp instead of LangChain's wrappers. Start-up is left out of the figures.
"""

import argparse
import asyncio
import json
import operator
import resource
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, TypedDict

import aiohttp
import workload
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from workload import Json

WORKSPACE = Path(__file__).parent.parent


class Task(TypedDict, total=False):
    goal: str
    plan: list[Json]
    findings: Annotated[list[str], operator.add]
    draft: str
    objections: list[str]


class Subtask(TypedDict, total=False):
    messages: Annotated[list[Json], operator.add]
    findings: Annotated[list[str], operator.add]


def user(text: str) -> list[Json]:
    return [{"role": "user", "content": text}]


def build(ask: Callable[[str, list[Json]], Awaitable[Json]]) -> Any:
    async def plan(task: Task) -> Task:
        reply = await ask("planner", user(task["goal"]))
        return {"plan": json.loads(reply["content"])["subtasks"]}

    async def think(subtask: Subtask) -> Subtask:
        reply = await ask("executor", subtask["messages"])
        return {
            "messages": [reply],
            "findings": [reply["content"]] if reply["content"] else [],
        }

    async def use_tool(subtask: Subtask) -> Subtask:
        call = subtask["messages"][-1]["tool_calls"][0]
        text = (
            WORKSPACE / json.loads(call["function"]["arguments"])["path"]
        ).read_text()
        return {
            "messages": [{"role": "tool", "tool_call_id": call["id"], "content": text}]
        }

    async def write(task: Task) -> Task:
        parts = [task["goal"], *task["findings"], *task.get("objections", [])]
        return {"draft": (await ask("writer", user("\n".join(parts))))["content"]}

    async def review(task: Task) -> Task:
        reply = await ask(
            "reviewer", user("\n".join([*task["findings"], task["draft"]]))
        )
        checks = [json.loads(reply["content"])[name] for name in workload.DIMENSIONS]
        return {
            "objections": [check["reason"] for check in checks if not check["pass"]]
        }

    async def after_think(subtask: Subtask) -> Any:
        return "use_tool" if subtask["messages"][-1].get("tool_calls") else END

    async def fan_out(task: Task) -> list[Send]:
        steps = [step for step in task["plan"] if step["role"] == "executor"]
        return [
            Send("execute", {"messages": user(step["description"])}) for step in steps
        ]

    async def after_review(task: Task) -> Any:
        return "write" if task["objections"] else END

    executor = StateGraph(Subtask).add_node(think).add_node(use_tool)
    executor.add_edge(START, "think").add_edge("use_tool", "think")
    executor.add_conditional_edges("think", after_think)

    graph = StateGraph(Task).add_node(plan).add_node(write).add_node(review)
    graph.add_node("execute", executor.compile())
    graph.add_edge(START, "plan").add_edge("execute", "write").add_edge(
        "write", "review"
    )
    graph.add_conditional_edges("plan", fan_out).add_conditional_edges(
        "review", after_review
    )
    return graph


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=50)
    parser.add_argument("--url")
    args = parser.parse_args()
    slots = asyncio.Semaphore(args.concurrency)
    calls = 0

    async def ask(role: str, messages: list[Json]) -> Any:
        nonlocal calls
        calls += 1
        if not args.url:
            return workload.answer(role, messages)
        request = {"model": role, "messages": messages}
        async with http.post(f"{args.url}/chat/completions", json=request) as reply:
            return (await reply.json())["choices"][0]["message"]

    async def run(number: int) -> None:
        async with slots:
            config = {"configurable": {"thread_id": str(number)}}
            task = await app.ainvoke({"goal": workload.GOAL}, config, durability="sync")
            assert task["draft"] == workload.FINAL_DRAFT

    with tempfile.TemporaryDirectory() as folder:
        async with (
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
            AsyncSqliteSaver.from_conn_string(f"{folder}/checkpoints.db") as saver,
        ):
            app = build(ask).compile(checkpointer=saver)
            wall, cpu = time.perf_counter(), time.process_time()
            await asyncio.gather(*map(run, range(args.tasks)))
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        stored = sum(file.stat().st_size for file in Path(folder).iterdir())
    assert calls == args.tasks * workload.MODEL_CALLS
    figures = {
        "tasks_per_s": args.tasks / wall,
        "cpu_ms_per_task": cpu * 1000 / args.tasks,
        "peak_rss_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
        "disk_kb_per_task": stored / 1000 / args.tasks,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    asyncio.run(main())
