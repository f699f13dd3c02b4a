"""Where each function of the drop-in goes, and the code that takes it there."""

import re
import zlib
from dataclasses import dataclass

from tables import FOREVER, Row, erased_type, parameters, possible_range, table, version_range
from tables.headers import GRAPH_TYPE, NOTICE, RELEASES, rows_of

# The route column of functions.tsv, and what the manual calls each value.
KINDS = {
    "ours": "ours",
    "wrapped": "ours",
    "translated": "passed on",
    "passed": "passed on",
    "fills": "passed on",
    "unsupported": "unsupported",
}
BY_HAND = ("ours", "wrapped", "translated")  # the first two alike have an ours_ function
BY_HAND_ADOPTERS = ("Create", "Destroy")
LAYERS = "Activation|LRN|OpTensor|ReduceTensor|SpatialTransformer"
OWN_OBJECT = re.compile(
    f"cudnn(Handle|(?:Tensor|Filter|Convolution|Pooling|Dropout|{LAYERS})Descriptor)_t"
)
# These objects are never the installed library's, and under the face never ours.
SEQUENCE_OBJECT = re.compile("cudnn(RNN|CTCLoss)Descriptor_t")

FUNCTIONS = table("functions.tsv")


def base_name(row: Row) -> str:
    """Without the prefix, or the suffix that marks an older form of one of our functions."""
    name = row["name"].removeprefix("cudnn")
    return re.sub("_v[2-6]$", "", name) if row["route"] in BY_HAND else name


def erased_signature(row: Row) -> list[str]:
    return [erased_type(declared).replace("const ", "") for declared, _ in parameters(row)]


def newest(name: str) -> Row:
    return max((row for row in FUNCTIONS if row["name"] == f"cudnn{name}"), key=version_range)


@dataclass
class Route:
    row: Row

    @property
    def kind(self) -> str:
        return KINDS[self.row["route"]]

    @property
    def by_hand(self) -> bool:
        return self.row["route"] in BY_HAND

    @property
    def installed_range(self) -> tuple[int, int]:
        """The releases that may have this function, with arguments that are passed alike."""
        if self.kind == "unsupported":
            return 0, 0
        ranges = [
            possible_range(other)
            for other in FUNCTIONS
            if other["name"] == self.row["name"]
            and erased_signature(other) == erased_signature(self.row)
        ]
        return min(ranges)[0], max(ranges)[1]

    @property
    def passer(self) -> str:
        return (
            f"passed_{self.row['name'].removeprefix('cudnn')}_{version_range(self.row)[0] // 100}"
        )

    @property
    def target(self) -> tuple[str, Row]:
        """The hand-written function, and the row that has its parameters."""
        name = base_name(self.row)
        if name.startswith("Activation") and "ActivationMode" in self.row["parameters"]:
            return f"ours_{name}ByMode", self.row
        return ("ours_VersionCheck" if "VersionCheck" in name else f"ours_{name}"), newest(name)

    @property
    def can_pass(self) -> bool:
        """Whether there is a generated call to the installed library."""
        if not self.by_hand:
            return True
        if SEQUENCE_OBJECT.search(self.row["parameters"]):
            return False
        name = base_name(self.row)
        takes_data = re.match("Get(Tensor|FilterSize)|Backend", name) or (
            re.search("Tensor|Transformer", self.row["parameters"])
            and "cudnnHandle_t" in self.row["parameters"]
        )
        return bool(takes_data) and self.row is newest(name)

    @property
    def adopter(self) -> str:
        """What takes the call from a binary for 9 that runs on a real 9; empty if that does."""
        name = base_name(self.row)
        computes = self.row["route"] == "ours" and "cudnnHandle_t" in self.row["parameters"]
        computes = computes and not SEQUENCE_OBJECT.search(self.row["parameters"])
        wanted = name in BY_HAND_ADOPTERS or (computes and "Tensor" in self.row["parameters"])
        return f"adopted_{name}" if wanted and max(RELEASES) in majors_of(self.row) else ""


def prototype(name: str, row: Row) -> str:
    declared = [f"{erased_type(t)} {n}" for t, n in parameters(row)]
    return f"{erased_type(row['returns'])} {name}({', '.join(declared) or 'void'})"


def entry_points() -> dict[str, str]:
    """The prototypes of the core's functions, by name."""
    found = {
        "unsupported": "int unsupported(const char* function)",
        "face_version": "size_t face_version(void)",
        "face_is_on_real": "int face_is_on_real(void)",
        "face_function": "void* face_function(const char* name)",
    }
    for route in map(Route, FUNCTIONS):
        if route.by_hand:
            found[route.target[0]] = prototype(*route.target)
    for route in map(Route, FUNCTIONS):
        if route.can_pass and route.kind != "unsupported":
            found[route.passer] = prototype(route.passer, route.row)
        if route.adopter:
            found[route.adopter] = prototype(route.adopter, route.row)
    return found


def entry_points_h() -> str:
    prototypes = "".join(f"{text};\n" for text in entry_points().values())
    listed = " \\\n  ".join(f"X({name})" for name in entry_points())
    return f"""{NOTICE}
/* What the exported functions call, with enums as int and handles as void*. The ours_ functions
 * are written by hand. */
/* clang-format off */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* From an ours_ function: the installed cuDNN should take this call. */
#define DNNSHIM_PASS_ON (-1)

#ifdef __cplusplus
extern "C" {{
#endif

{prototypes}
#ifdef __cplusplus
}}
#endif

#define DNNSHIM_ENTRY_POINTS(X) \\
  {listed}

/* The name of their table changes with them, so a dialect never takes a core that does not fit. */
#define DNNSHIM_CORE_TABLE dnnshimDropInCore{zlib.crc32(prototypes.encode()):08x}
"""


def passed_argument(row: Row, declared: str, name: str) -> str:
    own = OWN_OBJECT.search(declared)
    if not own:
        return name
    kind = own[1].removesuffix("Descriptor").lower()
    if "*" in declared:
        return f"call.{kind}_place({name})"
    fills = row["route"] == "fills" and kind in ("tensor", "filter")
    return f"call.{'filled_' if fills else ''}{kind}({name})"


def wrapped_argument(route: Route, declared: str, name: str) -> str:
    if layer := re.search(f"cudnn({LAYERS})Descriptor_t", declared):
        access = "changed" if route.row["name"].startswith("cudnnSet") else "read"
        return f"call.{access}<{layer[1]}>({name})"
    if route.can_pass and "cudnnTensorDescriptor_t" in declared:
        return f"call.plain_tensor({name})"
    own = OWN_OBJECT.search(declared)
    if own and own[1] != "DropoutDescriptor":
        kind = own[1].removesuffix("Descriptor").lower()
        if "*" in declared:
            return f"call.{kind}s({name}, seqLength)"
        fills = re.fullmatch("(m|b|linLayer.*)Desc", name)
        return f"call.{'filled_' if fills else ''}{kind}({name})"
    if re.fullmatch(r"int(32_t)? \*", declared):
        return f"call.size({name})"
    if "cudnn" not in declared:
        return name
    cast = "reinterpret_cast" if "*" in declared else "static_cast"
    return f"{cast}<{declared.replace('cudnn', 'dnnshim')}>({name})"


def wrapped_cpp() -> str:
    text = ""
    for route in map(Route, FUNCTIONS):
        function, row = route.target
        if route.row["route"] != "wrapped" or row is not route.row:
            continue
        arguments = ", ".join(wrapped_argument(route, *p) for p in parameters(row))
        call = "call" if "call." in arguments else "/*call*/"
        wrapper = f"dnnshim{base_name(row)}({arguments})"
        way = "wrapped_or_passed" if route.can_pass else "wrapped"
        text += f"""{prototype(function, row)} {{
  return {way}(__func__, [&](Wrapping& {call}) {{ return {wrapper}; }});
}}
"""
    return f"""{NOTICE}
/* clang-format off */
#include "dropin/wrapping.h"

using namespace dnnshim::dropin;

{text}"""


def passed_cpp() -> str:
    text = ""
    for route in map(Route, FUNCTIONS):
        row = route.row
        if not route.can_pass or route.kind == "unsupported":
            continue
        arguments = ", ".join(passed_argument(row, *p) for p in parameters(row))
        since, until = route.installed_range
        text += f"""{prototype(route.passer, row)} {{
  static Counterpart function{{"{row["name"]}", {since}, {until}}};
  return passed(function, [&](Passing& call) {{ return call.to({route.passer})({arguments}); }});
}}
"""
    return f"""{NOTICE}
/* clang-format off */
#include "dropin/passing.h"

using namespace dnnshim::dropin;

{text}"""


def adopted_cpp() -> str:
    text = ""
    for route in map(Route, FUNCTIONS):
        row = route.row
        if not route.adopter or base_name(row) in BY_HAND_ADOPTERS:
            continue
        arguments = ", ".join(passed_argument(row, *p) for p in parameters(row))
        call = f"{route.target[0]}({arguments})"
        # The real library has a quicker way for these, which PyTorch uses.
        is_ex = re.search("BatchNormalization.*Ex", row["name"])
        first = "  if (is_channels_last(xDesc)) return DNNSHIM_PASS_ON;\n" if is_ex else ""
        text += f"""{prototype(route.adopter, row)} {{
{first}  return adopted("{row["name"]}", [&](Adoption& call) {{ return {call}; }});
}}
"""
    return f"""{NOTICE}
/* clang-format off */
#include "dropin/face.h"

using namespace dnnshim::dropin;

{text}"""


def erased(declared: str, name: str, wanted: str) -> str:
    if declared == "cudnnCallback_t":
        return f"(void*)(uintptr_t){name}"  # C has no direct way from code to data pointers
    if declared == "cudnnAlgorithm_t":
        return f"(int){name}.algo.RNNAlgo"
    cast = erased_type(wanted)
    return name if cast == declared.replace(" *", "*") else f"({cast}){name}"


def forwarded(row: Row, target: Row) -> str:
    """The row's arguments in the target's order, with 0 for those that came later."""
    own = [p for p in parameters(row) if p[0] != "cudnnAddMode_t"]
    arguments = []
    in_step = len(own) == len(parameters(target))
    for wanted, _ in parameters(target):
        if own and (own[0][0] == wanted or in_step):
            arguments.append(erased(*own.pop(0), wanted))
        else:
            arguments.append("0")
    if own:
        raise ValueError(f"{row['name']} has a parameter that {target['name']} lacks")
    return ", ".join(arguments)


def body(route: Route) -> str:
    row = route.row
    unused = "".join(
        f"(void){name}; "
        for declared, name in parameters(row)
        if route.kind == "unsupported" or declared == "cudnnAddMode_t"
    )
    give = "" if row["returns"] == "void" else f"return ({row['returns']})"
    if route.kind == "unsupported":
        return f'{unused}{give}core->to_unsupported("{row["name"]}");'
    if not route.by_hand:
        return f"{give}core->to_{route.passer}({forwarded(row, row)});"
    name, target = route.target
    call = f"core->to_{name}({forwarded(row, target)})"
    fallback = Route(target)
    # The algorithm lists pass themselves on, since they have statuses to translate afterwards.
    if not fallback.can_pass or "AlgoPerf" in row["parameters"]:
        return f"{unused}{give}{call};"
    passing = f"core->to_{fallback.passer}({forwarded(row, target)})"
    return f"{unused}const int own = {call}; {give}(own == DNNSHIM_PASS_ON ? {passing} : own);"


def without_core(row: Row) -> str:
    answers = {"cudnnStatus_t": "CUDNN_STATUS_NOT_INITIALIZED", "size_t": "0", "void": ""}
    return answers.get(row["returns"], '"CUDNN_STATUS_NOT_INITIALIZED"')


def on_real(route: Route) -> str:
    """The body for a binary for 9 on a real 9."""
    row = route.row
    if max(RELEASES) not in majors_of(row):
        return ""
    call = f"REAL({row['name']})({', '.join(name for _, name in parameters(row))})"
    call = f"{call}; return;" if row["returns"] == "void" else f"return {call};"
    absent = without_core(row).replace("NOT_INITIALIZED", "NOT_SUPPORTED")
    first = f"ADOPT({route.adopter}({forwarded(row, row)})) " if route.adopter else ""
    return f"ON_REAL({first}FIND({row['name']}, {absent}) {call})"


def majors_of(row: Row) -> list[int]:
    return [m for m in RELEASES if any(r is row for r in rows_of("functions.tsv", "name", m))]


def exports_inc() -> str:
    text = ""
    for row in FUNCTIONS:
        majors = majors_of(row)
        names = ", ".join(name for _, name in parameters(row))
        returns, declared = row["returns"], f"({row['parameters']})".replace(*GRAPH_TYPE)
        statements = f"{on_real(Route(row))}, {body(Route(row))}"
        if majors:
            text += f"""#if CUDNN_MAJOR >= {majors[0]} && CUDNN_MAJOR <= {majors[-1]}
EXPORT({returns}, {row["name"]}, {declared}, ({names}), {without_core(row)}, {statements})
#endif
"""
    legend = "EXPORT(returns, name, parameters, arguments, failure, on_real, body)"
    return f"{NOTICE}\n/* {legend} */\n{text}"


def functions_inc() -> str:
    text = f"{NOTICE}\n/* name, first and last dialect, route, the releases that can take it */\n"
    for route in map(Route, FUNCTIONS):
        if majors := majors_of(route.row):
            kind = "Route::" + route.kind.replace(" ", "_")
            since, until = (0, FOREVER) if route.by_hand else route.installed_range
            fields = [f'"{route.row["name"]}"', majors[0], majors[-1], kind, since, until]
            text += f"{{{', '.join(map(str, fields))}}},\n"
    return text


def new_enumerators_inc() -> str:
    newest_major = max(RELEASES)
    names = {
        major: {row["enumerator"] for row in rows_of("enums.tsv", "enumerator", major)}
        for major in RELEASES
    }
    new = names.pop(newest_major).difference(*names.values())
    listed = "".join(f'"{name}",\n' for name in sorted(new))
    return f"{NOTICE}\n/* The enumerators that only cuDNN {newest_major} has, sorted. */\n{listed}"


def last_values_h() -> str:
    text = ""
    for name in ("DataType", "TensorFormat", "ActivationMode", "PoolingMode"):
        lasts = [
            max(
                int(row["value"])
                for row in rows_of("enums.tsv", "enumerator", major)
                if row["enum"] == f"cudnn{name}_t"
            )
            for major in RELEASES
        ]
        text += f"constexpr LastValues kLast{name} = {{{', '.join(map(str, lasts))}}};\n"
    return f"""{NOTICE}
#pragma once

namespace dnnshim::dropin {{

// The last value of an enum in each major, from kFirstMajor on.
constexpr int kFirstMajor = {min(RELEASES)};
using LastValues = int[{len(RELEASES)}];

{text}
}}  // namespace dnnshim::dropin
"""


def functions_md() -> str:
    def span(first: int, last: int) -> str:
        return str(first) if first == last else f"{first} to {last}"

    lines = []
    for route in map(Route, FUNCTIONS):
        majors = majors_of(route.row)
        since, until = route.installed_range
        needs = span(since // 10000, min((until - 1) // 10000, 9))
        passes = route.kind == "passed on" and not base_name(route.row).startswith("Activation")
        if majors:
            lines.append(
                f"| `{route.row['name']}` | {span(majors[0], majors[-1])} | {route.kind} | "
                f"{needs if passes else ''} |\n"
            )
    return f"""<!-- {NOTICE[3:-3]} -->
# The drop-in's functions

- **ours**: runs on dnnshim. A call on int8 or vectorised tensors, or a fused batch norm, is
  passed on.
- **passed on**: translated and given to the installed cuDNN. If that is not one of the majors in
  the last column, the answer is "not supported".
- **unsupported**: always "not supported".

| function | dialects | route | installed cuDNN |
| --- | --- | --- | --- |
{"".join(lines)}"""
