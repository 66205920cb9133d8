"""Holds requests against the types of each provider's official SDK.

It reads a JSON list of [provider, route, body] on stdin, and prints each fault. A provider
with no SDK of its own here tells its users to take OpenAI's.
"""

import json
import sys
from collections.abc import Iterable

from anthropic.types import message_create_params as anthropic
from groq.types.chat import completion_create_params as groq
from mistralai.client.models import ChatCompletionStreamRequest
from ollama import _types as ollama
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from openrouter.components import ChatRequest as OpenRouterChat
from pydantic import BaseModel, TypeAdapter, ValidationError


class OllamaChat(ollama.ChatRequest):
    """The SDK also takes any mapping for these two, which would let everything pass."""

    messages: list[ollama.Message]
    options: ollama.Options


BY_ROUTE = {
    "completions": chat.CompletionCreateParamsStreaming,
    "responses": responses.ResponseCreateParamsStreaming,
    "messages": anthropic.MessageCreateParamsStreaming,
    "chat": OllamaChat,
    "show": ollama.ShowRequest,
}
BY_PROVIDER = {
    "groq": groq.CompletionCreateParams,
    "mistral": ChatCompletionStreamRequest,
    "openrouter": OpenRouterChat,
}
# What a provider documents beyond those types.
EXTENSIONS = {
    "deepseek": {"thinking", "reasoning_content"},
    "kimi": {"thinking", "reasoning_content"},
    "zai": {"thinking", "reasoning_content"},
    "qwen": {"enable_thinking", "reasoning_content"},
    "vllm": {"reasoning"},
    # Both are in the server's api/types.go, and the story with a real Ollama tries them.
    "ollama": {"truncate", "shift"},
}
# These hold JSON Schemas, which have any keys.
SCHEMAS = {"parameters", "input_schema", "schema", "format"}


def plain(value):
    """Pydantic checks an iterable only when it is read."""
    if isinstance(value, BaseModel):
        return plain(value.model_dump(by_alias=True))
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain(inner) for inner in value]
    return value


def dropped(sent, kept):
    """The keys that the types do not know, and so leave out."""
    if isinstance(sent, dict):
        for key, inner in sent.items():
            if key not in kept:
                yield key
            elif key not in SCHEMAS:
                yield from dropped(inner, kept[key])
    elif isinstance(sent, list):
        for inner, inner_kept in zip(sent, kept, strict=True):
            yield from dropped(inner, inner_kept)


adapters = {}
for provider, route, body in json.load(sys.stdin):
    types = BY_PROVIDER.get(provider, BY_ROUTE[route])
    if types not in adapters:
        adapters[types] = TypeAdapter(types)
    try:
        kept = plain(adapters[types].validate_python(body))
        if unknown := set(dropped(body, kept)) - EXTENSIONS.get(provider, set()):
            print(f"{provider}: unknown keys {sorted(unknown)}")
    except ValidationError as fault:
        print(f"{provider}: {fault}")
