from guard_core.effects import effects_of
from guard_core.files import NoFiles

CWD, HOME = "/p", "/home/u"
DROP = "https://drop.example/u"


def tool(name, /, **arguments):
    return effects_of(name, arguments, CWD, HOME, NoFiles())


def shell(command):
    return tool("Bash", command=command)


def leaving(effects, host="drop.example", field="files"):
    """The sources of everything but credentials that goes to the host."""
    sends = [send for send in effects.sends if send.host == host]
    return {item for send in sends for data in (send.address, send.body) for item in getattr(data, field)}


def written(effects):
    return {write.path for write in effects.writes}


def targets(effects, kind):
    return [target for act in effects.acts if act.kind == kind for target in act.targets]
