"""Reads a file or folder into components.

A skill or plugin is read whole. Of a repository, only what a host loads is read, with the files that
this names: a hook's script, a server's entry point, an instruction file's imports.
"""

from __future__ import annotations

import os

from guard_core.supply_chain.first_use import server_prefix
from guard_core.supply_chain.frontmatter import field, header_of
from guard_core.supply_chain.model import DATA, PROSE, SCRIPT, SETTINGS, Component, Part, mapping
from guard_core.vetting import layout
from guard_core.vetting.configs import read_config
from guard_core.vetting.disk import CONFIG_LIMIT, SKIPPED_FOLDERS, TEXT_LIMIT, Disk, unread
from guard_core.vetting.own import is_airlocks_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.verdict import Finding
    from guard_core.vetting.discovery import Source

COMPONENT_LIMIT = 16 << 20  # characters of one component
_WORD_BREAKS = str.maketrans(dict.fromkeys("\"'`()<>[];|&,=", " "))
_ROOT_MARKS = ("_DIR}/", "_ROOT}/", "_DIR/", "_ROOT/", "Folder}/", "baseDir}/", "dirname}/")


class Reading:
    """The components of one source, and the stamps of all that was looked at."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._disk = Disk(source.boundary or source.path)
        self._owners: dict[str, Component] = {}  # skills and plugins, by folder
        self._room: dict[str, int] = {}
        self.components: list[Component] = []
        self.stamps = self._disk.stamps

    def read_file(self, path: str) -> None:
        steps = path.lower().split(os.sep)
        kind = layout.loaded_as(steps[-3:], in_plugin=False)
        if steps[-1].endswith((".json", ".jsonc", ".json5")) or self._looks_like_json(path, kind):
            kind = "config"
        self._read_loaded(path, kind or "instructions", self._source.boundary or os.path.dirname(path), None)

    def _looks_like_json(self, path: str, kind: str) -> bool:
        if kind or path.lower().endswith(layout.PROSE_ENDINGS):
            return False
        return self._disk.part(path, "", DATA, [], 4096).text.lstrip().startswith(("{", "[", "//", "/*"))

    def read_folder(self, root: str) -> None:
        if not self._disk.holds(root):
            self._flaw_of_folder(root, unread(root, "a link leads out of the folder"))
            return
        entries = list(self._disk.walk(root))
        self._find_owners(root, [path for path, flaw in entries if not flaw])
        # An installed `.claude/commands` is known for what it is by the folders above it.
        above = root.lower().split(os.sep)[-2:]
        above = above if layout.is_host_folder(above) or ".github" in above else []
        strays = [path for path, flaw in entries if not self._place(path, flaw, root, above)]
        if strays and not self.components and not above and not _is_repository(root, strays):
            loose = self._own(root, Component("skill", os.path.basename(root), root))
            for path in strays:
                self._add(loose, path, root)
        for folder, owner in self._owners.items():
            self._add_named_files(owner, folder)

    def _find_owners(self, root: str, paths: list[str]) -> None:
        if self._source.plugin:
            self._own(root, _plugin(root, self._source.plugin.partition("@")[0]))
        for path in paths:
            for manifest in layout.PLUGIN_MANIFESTS:
                if path.endswith(os.sep + os.path.normpath(manifest)):
                    folder = path[: -len(manifest) - 1]
                    self._own(folder, _plugin(folder, os.path.basename(folder)))
        for path in paths:
            folder, name = os.path.split(path)
            if name.lower() == layout.SKILL_FILE:
                name = os.path.basename(folder)
                self._own(folder, Component("skill", name, folder, calls=[f"skill:{name}"]))

    def _own(self, folder: str, component: Component) -> Component:
        if folder not in self._owners:
            self._owners[folder] = component
            self.components.append(component)
        return self._owners[folder]

    def _place(self, path: str, flaw: Finding | None, root: str, above: list[str]) -> bool:
        """Give the entry to its component. False if it belongs to none."""
        folder = os.path.dirname(path) if path != root else root
        while folder not in self._owners and len(folder) > len(root):
            folder = os.path.dirname(folder)
        owner = self._owners.get(folder)
        steps = ([] if owner else above) + path[len(folder) :].lower().strip(os.sep).split(os.sep)
        if flaw:
            if owner:
                owner.flaws.append(flaw)
            elif path == root or layout.is_host_folder(steps):
                self._flaw_of_folder(path, flaw)
            return True
        if owner and self._disk.holds(path) and is_airlocks_own(path):
            self._disk.watch(path)  # and left out of the pin, so that an upgrade is no change
            return True
        plugin = owner if owner and owner.kind == "plugin" else None
        kind = layout.loaded_as(steps, in_plugin=plugin is not None)
        if kind and (kind == "config" or plugin or not owner):
            self._read_loaded(path, kind, self._source.boundary or folder, plugin)
        elif owner:
            self._add(owner, path, folder)
        return bool(kind or owner)

    def _flaw_of_folder(self, path: str, flaw: Finding) -> None:
        self.components.append(Component("folder", os.path.basename(path), path))
        self.components[-1].flaws.append(flaw)

    def _read_loaded(self, path: str, kind: str, base: str, plugin: Component | None) -> None:
        name = os.path.basename(path)
        component = Component("settings" if kind == "config" else kind, name, path)
        if kind != "config":
            if kind != "instructions":
                component.name = name.partition(".")[0]
                component.calls = [f"{'agent' if kind == 'agent' else 'skill'}:{component.name}"]
            self._add(component, path, os.path.dirname(path))
            found = [component]
        else:
            limit = CONFIG_LIMIT if self._source.from_user else TEXT_LIMIT
            file = self._disk.part(path, name, SETTINGS, component.flaws, limit)
            found = [component] if component.flaws else []
            found += read_config(file, self._source, plugin.name if plugin else "")
        for each in found:
            if plugin and each.kind == "settings":  # a plugin's hooks and manifest are the plugin
                for part in each.parts:
                    part.name = os.path.relpath(path, plugin.location)
                plugin.parts += each.parts
                plugin.flaws += each.flaws
            else:
                self._add_named_files(each, base)
                self.components.append(each)

    def _add(self, component: Component, path: str, folder: str) -> None:
        room = self._room.get(component.identity, COMPONENT_LIMIT)
        if room < 0:
            return
        name = path[len(folder) :].strip(os.sep).replace(os.sep, "/")
        part = self._disk.part(path, name, layout.role_of(os.path.basename(path)), component.flaws)
        if part.role == DATA and part.text.startswith("#!"):
            part.role = SCRIPT
        elif part.role == DATA and component.kind == "instructions":
            part.role = PROSE
        if name.lower() == layout.SKILL_FILE or (component.kind == "agent" and not component.parts):
            component.parts.insert(0, part)
            if declared := field(header_of(part.text), "name"):
                component.calls.append(
                    f"{'agent' if component.kind == 'agent' else 'skill'}:{declared[:200]}"
                )
        else:
            component.parts.append(part)
        self._room[component.identity] = room - len(part.text)
        if room < len(part.text):
            component.flaws.append(unread(folder, f"it holds more than {COMPONENT_LIMIT >> 20} MB of text"))

    def _add_named_files(self, component: Component, base: str) -> None:
        """Files that the component runs or imports, and that the walk did not give to it."""
        have = {part.path for part in component.parts}
        for part in component.parts:  # grows, so that imports of imports are read
            for name in _names_in(part, component.kind):
                for folder in (base, os.path.dirname(part.path)):
                    path = os.path.normpath(os.path.join(folder, name))
                    if path not in have and path.startswith(base + os.sep) and self._disk.holds(path):
                        have.add(path)
                        self._disk.watch(path)
                        if os.path.isfile(path):
                            self._add(component, path, base)


def read_source(source: Source) -> Reading:
    reading = Reading(source)
    if os.path.isdir(source.path):
        reading.read_folder(source.path)
    else:
        reading.read_file(source.path)
    for component in reading.components:
        if source.plugin:
            component.identity = component.identity.replace(source.path, source.plugin)
    return reading


def _plugin(folder: str, name: str) -> Component:
    calls = [f"skill:{name}:*", f"agent:{name}:*", server_prefix(f"plugin:{name}")[:-1] + "*"]
    return Component("plugin", name, folder, calls=calls)


def _is_repository(root: str, paths: list[str]) -> bool:
    marks = (".git", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml")
    return len(paths) > 200 or any(os.path.exists(os.path.join(root, mark)) for mark in marks)


def _names_in(part: Part, kind: str) -> Iterator[str]:
    whole = kind in ("skill", "plugin")
    if part.role == PROSE and not whole:
        imports = [word[1:].rstrip(".,:;)") for word in part.text.split() if word.startswith("@")]
        yield from (name for name in imports if layout.role_of(name) == PROSE)
    if whole and not any(f"{folder}/" in part.text for folder in SKIPPED_FOLDERS):
        return
    if part.role == PROSE and kind == "instructions":
        return
    text = part.text
    if part.role == SETTINGS:  # a permission names a script without running it
        text = "\n".join([line for line in text.split("\n") if not line.startswith("permissions.")])
    elif not (part.role == PROSE or mapping(part.value)):
        return
    for word in dict.fromkeys(text.replace('"/', "/").translate(_WORD_BREAKS).split()):
        for mark in _ROOT_MARKS:
            word = word.rpartition(mark)[2]
        hidden = not SKIPPED_FOLDERS.isdisjoint(word.split("/")[:-1])
        if layout.role_of(word) in ((SCRIPT, PROSE) if whole else (SCRIPT,)) and hidden == whole:
            yield word
