import pytest

from tests.code_scan.twins import assert_twins, dangerous

WEB = "import os, requests\nfrom flask import request\n"
HAND_OFF = """
from agents import Agent, Runner, function_tool, handoff
@function_tool
def shell(command: str):
    os.system(command)  # sink
ops = Agent(name="Ops", tools=[shell])
triage = Agent(name="Triage", handoffs=[«handoff(ops)¦»])
async def view():
    await Runner.run(triage, request.args["q"])
"""

PROGRAMS = {
    "hand-off": HAND_OFF,
    "constant input": HAND_OFF.replace("«handoff(ops)¦»", "ops").replace(
        'request.args["q"]', "«request.json¦'hi'»"
    ),
    "hand-off added later": HAND_OFF.replace("«handoff(ops)¦»])", "])\n«triage¦ops».handoffs.append(ops)"),
    "agent as a tool": HAND_OFF.replace("handoffs=[«handoff(ops)¦»]", "tools=[«ops.as_tool('a', 'b')¦»]"),
    "a tool reads the web": """
from agents import Agent, Runner
def browse():
    return requests.get("https://example.com").text
def shell(command):
    os.system(command)  # sink
Runner.run_sync(Agent(name="A", tools=[shell«, browse¦»]), "Sum up the news")
""",
    "langgraph prebuilt": """
from langchain_community.tools import ShellTool
from langgraph.prebuilt import create_react_agent
agent = create_react_agent(llm, [«ShellTool()¦weather»])  # sink
agent.invoke({"messages": [request.args["q"]]})
""",
    "langgraph tool node": """
from langgraph.graph import StateGraph
from langgraph.prebuilt import ToolNode
def shell(command):
    os.system(«command¦'date'»)  # sink
graph = StateGraph(dict)
graph.add_node("tools", ToolNode([shell]))
graph.compile().invoke({"messages": [request.args["q"]]})
""",
    "langgraph state": """
from langchain_openai import ChatOpenAI
from langgraph.graph import StateGraph
def act(state):
    os.system(state[«"plan"¦"question"»])  # sink
def think(state):
    return {"plan": ChatOpenAI().invoke(state["question"]).content}
graph = StateGraph(dict).add_node("act", act).add_node("think", think)
graph.compile().invoke({"question": request.args["q"]})
""",
    "crewai task text": """
from crewai import Agent, Crew, Task
from crewai.tools import BaseTool
class Shell(BaseTool):
    def _run(self, command):
        os.system(command)  # sink
worker = Agent(role="Ops", tools=[Shell()])
task = Task(description=f"Do {«request.args['q']¦1»}", agent=worker)
Crew(agents=[worker], tasks=[task]).kickoff()
""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_input_that_reaches_a_dangerous_tool(scan_files, name):
    assert_twins(scan_files, "app.py", WEB + PROGRAMS[name], "code.shell")


def test_crewai_project_with_code_execution(scan_files):
    program = """
from crewai import Agent, Crew
from crewai.project import agent
class Team:
    @agent
    def coder(self):
        return Agent(role="Coder", allow_code_execution=«True¦False»)  # sink
    def crew(self):
        return Crew(agents=self.agents)
Team().crew().kickoff(inputs={"topic": request.args["q"]})
"""
    assert_twins(scan_files, "app.py", WEB + program, "code.eval")


def test_the_trace_and_the_map_name_the_hand_off(scan_files):
    result = scan_files({"app.py": dangerous(WEB + HAND_OFF)})
    assert [step.note for step in result.findings[0].trace[2:]] == [
        "agent Triage (OpenAI Agents SDK)",
        "hand-off to agent Ops (OpenAI Agents SDK)",
        "the agent calls its tool shell()",
        "os.system()",
    ]
    ops, triage = result.agents
    assert [(tool.name, tool.powers) for tool in ops.tools] == [("shell", ("shell",))]
    assert (triage.name, triage.handoffs) == ("Triage", (0,))
