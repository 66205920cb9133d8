"""The standard task: what each role answers, whichever runtime asks.

Plan, three parallel executors (a tool call and an answer each), a draft, a rejection, a
second draft, a pass: 11 model calls and 3 tool calls. Answers depend only on the request,
so any number of tasks can run at once and a resumed task gets the same answers.
"""

import json
from typing import Any

Json = dict[str, Any]

GOAL = "Report each project's spending against its budget, from notes.md."
MODEL_CALLS = 11
DIMENSIONS = ("completeness", "consistency", "accuracy", "format", "constraints")
OBJECTION = "MISSING-OWNER: the report does not say who follows up."
PROJECTS = ("atlas", "beacon", "cedar")

PLAN = {
    "subtasks": [
        {
            "id": name,
            "description": f"Find the budget and spending of {name} in notes.md.",
            "role": "executor",
            "depends_on": [],
            "priority": 1,
            "expected_output": "Budget, spending and status.",
        }
        for name in PROJECTS
    ]
    + [
        {
            "id": "report",
            "description": "Write the report.",
            "role": "writer",
            "depends_on": list(PROJECTS),
            "priority": 1,
            "expected_output": "A short report.",
        }
    ]
}
FINDING = (
    "Atlas spent 134,500 USD of 120,000 USD. Beacon spent 71,250 USD of 80,000 USD. "
    "Cedar spent 52,300 USD of 45,000 USD."
)
FIRST_DRAFT = f"Atlas and Cedar are over budget, and Beacon is within it.\n\n{FINDING}"
FINAL_DRAFT = f"{FIRST_DRAFT}\n\nOwner: Finance."


def review(objection: str | None) -> str:
    verdict: Json = {
        name: {"reason": "No fault found.", "pass": True} for name in DIMENSIONS
    }
    if objection:
        verdict["completeness"] = {"reason": objection, "pass": False}
    return json.dumps({**verdict, "rework": None})


def say(content: str) -> Json:
    return {"role": "assistant", "content": content}


def call(tool: str, arguments: str) -> Json:
    function = {"name": tool, "arguments": arguments}
    calls = [{"id": "call_1", "type": "function", "function": function}]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def answer(role: str, messages: list[Json]) -> Json:
    """The assistant message for a chat request. The request's model name is the role."""
    if role == "planner":
        return say(json.dumps(PLAN))
    if role == "executor":
        if any(message["role"] == "tool" for message in messages):
            return say(FINDING)
        return call("read_file", '{"path": "notes.md"}')
    seen = json.dumps(messages)
    if role == "writer":
        return say(FINAL_DRAFT if "MISSING-OWNER" in seen else FIRST_DRAFT)
    if role == "reviewer":
        return say(review(None if "Owner: Finance" in seen else OBJECTION))
    raise KeyError(role)
