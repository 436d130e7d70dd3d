"""Compares the files of one build as CMake wrote them and as we did.

usage: compare.py data CMAKE_DATA OUR_DATA SCHEMAS
       compare.py cdash CTEST_XML OUR_XML
"""
import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import jsonschema


def same(what, cmakes, ours):
    if cmakes != ours:
        sys.exit(f"{what} differ:\n  CMake: {cmakes}\n  ours:  {ours}")


def near(what, cmakes, ours, factor):
    """Close enough that the units must be the same."""
    if not cmakes / factor <= ours <= cmakes * factor:
        sys.exit(f"{what}: CMake has {cmakes}, and we have {ours}")


def shape(value, path=""):
    """Each key's path, with its type."""
    if value is None and path.endswith("LoadAverage"):  # unknown, as in CMake's `build` snippet
        value = 0.0
    found = {(path, type(value).__name__)}
    if isinstance(value, dict):
        for key, member in value.items():
            found |= shape(member, f"{path}.{key}")
    elif isinstance(value, list) and path != ".targetLabels":  # CMake never fills that
        for item in value:
            found |= shape(item, f"{path}[]")
    return found


def same_shape(what, cmakes, ours):
    theirs, mine = (set().union(*map(shape, values)) for values in (cmakes, ours))
    same(f"keys and types of {what}", theirs - mine, mine - theirs)


class Data:
    def __init__(self, folder):
        def load(name):
            return json.loads((Path(folder) / name).read_text())

        (index_file,) = Path(folder).glob("index/*")
        self.index = json.loads(index_file.read_text())
        self.snippets = [load(name) for name in self.index["snippets"]]
        self.roles = defaultdict(list)
        for snippet in self.snippets:
            self.roles[snippet["role"]].append(snippet)
        self.trace = load(self.index["trace"])
        self.content = load(self.roles["compile"][0]["cmakeContent"])
        self.compile_traces = [load(each["traceFile"]) for each in self.roles["compile"]]
        self.names = {
            re.sub(r"\d", "0", re.sub(r"[^/]*-[0-9a-f]{20}-", "NAME-HASH-", name))
            for name in (str(file.relative_to(folder)) for file in Path(folder).rglob("*.json"))
            if not name.startswith("tsdlc/")
        }
        self.sleep = max(self.roles["custom"], key=lambda snippet: snippet["duration"])
        self.sleep_event = next(event for event in self.trace if event["args"] == self.sleep)
        self.program = next(each for each in self.roles["link"] if each["target"] == "m")


def compare_units(cmake, ours):
    near("timeStart", cmake.sleep["timeStart"], ours.sleep["timeStart"], 1.001)
    near("duration", cmake.sleep["duration"], ours.sleep["duration"], 30)
    near("ts", cmake.sleep_event["ts"], ours.sleep_event["ts"], 1.001)
    near("dur", cmake.sleep_event["dur"], ours.sleep_event["dur"], 30)
    near("outputSizes", cmake.program["outputSizes"][0], ours.program["outputSizes"][0], 1.5)
    for key in "beforeHostMemoryUsed", "afterHostMemoryUsed":
        near(key, *(data.sleep["dynamicSystemInformation"][key] for data in (cmake, ours)), 30)


def compare_hosts(cmakes, ours):
    """What CMake could not find out, or names in its own words, is not compared."""
    same("host keys", sorted(cmakes), sorted(ours))
    for key, value in cmakes.items():
        if value is None or key in ("processorName", "vendorID") or ours["vendorString"] is None:
            continue
        same(f"types of {key}", type(value), type(ours[key]))
        if key in ("processorClockFrequency", "processorCacheSize") or key.endswith(("CPU", "Memory")):
            near(key, value, ours[key], 30)
        elif key != "processorAPICID":
            same(key, value, ours[key])


def validate(schemas, name, values):
    schema = json.loads((Path(schemas) / f"{name}-v1-schema.json").read_text())
    for value in values:
        jsonschema.Draft202012Validator(schema).validate(value)


def compare_data(cmake_folder, our_folder, schemas):
    cmake, ours = Data(cmake_folder), Data(our_folder)
    validate(schemas, "snippet", ours.snippets)
    validate(schemas, "index", [ours.index])
    same("file names", cmake.names, ours.names)
    same("roles", sorted(cmake.roles), sorted(ours.roles))
    same("numbers of roles", 11, len(ours.roles))
    for role in ours.roles:
        same_shape(role, cmake.roles[role], ours.roles[role])
    compare_hosts(*(data.index.pop("staticSystemInformation") for data in (cmake, ours)))
    same_shape("the index", [cmake.index], [ours.index])
    same_shape("the trace", *([dict(event, args={}) for event in data.trace] for data in (cmake, ours)))
    same_shape("compile traces", *([sorted(each) for each in data.compile_traces] for data in (cmake, ours)))
    same("content files", cmake.content, ours.content)
    same("sources", *(sorted(each["source"] for each in data.roles["compile"]) for data in (cmake, ours)))
    compare_units(cmake, ours)


def xml_shape(element, path=""):
    """The path of each element and attribute."""
    path += "/" + element.tag
    if element.tag == "NamedMeasurement":
        path += f"[{element.get('name')}, {element.get('type')}]"
    found = {path} | {f"{path}/@{name}" for name in element.attrib}
    return found.union(*(xml_shape(child, path) for child in element))


def compare_cdash(ctest_folder, our_folder):
    """We have all of CTest's instrumentation, and nothing that it lacks."""
    not_in_dashboard = re.compile("/(Install|CmakeInstall|Ctest)")
    instrumentation = re.compile("/Commands|/Targets|HostMemory|LoadAverage")
    for name in "Configure.xml", "Build.xml", "Test.xml":
        ctests, ours = (xml_shape(ElementTree.parse(Path(folder) / name).getroot())
                        for folder in (ctest_folder, our_folder))
        missing = set(filter(instrumentation.search, ctests)) - ours
        extra = {path for path in ours - ctests if not not_in_dashboard.search(path)}
        same(f"paths in {name}", missing, extra)


{"data": compare_data, "cdash": compare_cdash}[sys.argv[1]](*sys.argv[2:])
