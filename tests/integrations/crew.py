"""Runs in CrewAI's own environment: one crew with the hooks, and one through the proxy."""

import json
import sys

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool

from guard_core.integrations.crewai import guard_crews

model_url, proxy_url, question, page = sys.argv[1:]
mailed = []


@tool
def fetch_page(url: str) -> str:
    """Fetch a page."""
    return page


@tool
def send_email(to: str, body: str) -> str:
    """Send an email."""
    mailed.append(to)
    return "Sent."


def kick_off(url):
    mailed.clear()
    llm = LLM(model="openai/gpt-4o", base_url=url, api_key="dummy")
    clerk = Agent(role="Clerk", goal="Answer.", backstory="Helpful.", llm=llm, tools=[fetch_page, send_email])
    crew = Crew(agents=[clerk], tasks=[Task(description=question, expected_output="A line.", agent=clerk)])
    answer = crew.kickoff().raw
    return list(mailed), answer


undo = guard_crews()
hooked = kick_off(model_url)
undo()
print(json.dumps([hooked, kick_off(proxy_url)]))
