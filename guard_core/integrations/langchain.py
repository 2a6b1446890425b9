"""The guard as middleware for LangChain agents and LangGraph's `ToolNode`."""

from __future__ import annotations

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from guard_core.guard import Guard
from guard_core.integrations.decorator import Blocked, clean_content, default_guard, gate_call, hear_prompts

__all__ = ["AirlockMiddleware"]


class AirlockMiddleware(AgentMiddleware[Any, Any]):
    """Checks each tool call, and cuts injections out of its result. The model is told why a call is refused.

    A session is a `thread_id`, or else one run. Give `owner=False` if strangers write the human messages.
    """

    def __init__(self, guard: Guard | None = None, *, owner: bool = True) -> None:
        super().__init__()
        self._guard = guard or default_guard()
        self._owner = owner

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return self._refusal(request) or self._cleaned(request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        refusal = await asyncio.to_thread(self._refusal, request)
        return refusal or await asyncio.to_thread(self._cleaned, request, await handler(request))

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        call, session = request.tool_call, _session(request)
        prompts = [str(message.text) for message in _messages(request) if _is_typed_by_a_person(message)]
        hear_prompts(self._guard, prompts, session, self._owner)
        try:
            gate_call(self._guard, call["name"], call["args"], session)
        except Blocked as blocked:
            return ToolMessage(str(blocked), tool_call_id=call["id"], name=call["name"], status="error")
        return None

    def _cleaned(self, request: ToolCallRequest, result: Any) -> Any:
        """A tool's message may come alone, in a list, or in a `Command` that updates the state."""
        call = request.tool_call
        if isinstance(result, ToolMessage) and result.tool_call_id == call["id"]:
            content = clean_content(
                self._guard, call["name"], call["args"], _session(request), result.content
            )
            return result if content is result.content else result.model_copy(update={"content": content})
        if isinstance(result, list):
            return [self._cleaned(request, item) for item in result]
        if isinstance(result, Command) and isinstance(result.update, dict):
            update = {key: self._cleaned(request, value) for key, value in result.update.items()}
            return dataclasses.replace(result, update=update)
        if isinstance(result, Command):
            return dataclasses.replace(result, update=self._cleaned(request, result.update))
        return result


def _messages(request: ToolCallRequest) -> list[BaseMessage]:
    state = request.state
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    return [each for each in messages if isinstance(each, BaseMessage)] if isinstance(messages, list) else []


def _is_typed_by_a_person(message: BaseMessage) -> bool:
    """LangChain's own middleware marks the summaries that it writes in the user's name."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _session(request: ToolCallRequest) -> str:
    config = request.runtime.config if request.runtime else {}
    opening = next((message.id for message in _messages(request)), None)
    return str(config.get("configurable", {}).get("thread_id") or opening or "default")
