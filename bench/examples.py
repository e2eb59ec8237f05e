"""Turns a function's example into calls over varying columns, which no engine can fold.

Each argument that varies becomes a column that holds VARIANTS altered copies of it, in random order.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

VARIANTS = 61
STRING = r"'(?:[^'\\]|\\.)*'"
TOKEN = re.compile(rf"{STRING}|[\w.]+|->|.", re.DOTALL)

# Calls for the functions whose examples would time something else, or nothing.
CALLS = {
    "arrayElement": "arrayElement([10, 20], -1)",
    "tupleElement": "tupleElement((1, 'a'), 2)",
    "and": "and(1 < 2, 2 < 3)",
    "or": "or(1 < 2, 2 < 3)",
    **{name: f"{name}(nullIf(1, 2))" for name in ("isNull", "isNotNull", "isZeroOrNull", "assumeNotNull")},
    **{name: f"{name}(nullIf(1, 2), 3)" for name in ("coalesce", "ifNull", "isDistinctFrom", "isNotDistinctFrom")},
    **{name: f"{name}(3, 2)" for name in ("greatest", "least")},
    **{name: f"{name}(2, (1, 2))" for name in ("nullIn", "notNullIn")},
    "has": "has([1, 2], 2)",
    "groupBitmap": "groupBitmap(number)",
    "UUIDToNum": "UUIDToNum(toUUID('00112233-4455-6677-8899-aabbccddeeff'))",
    "timeSlots": "timeSlots(toDateTime(100, 'UTC'), toUInt32(60), 120)",
    "timestamp": "timestamp('2024-02-29')",
    **{name: f"{name}(toDateTime('2024-05-16'), 'Asia/Tokyo')" for name in ("fromUTCTimestamp", "toUTCTimestamp")},
    **{name: f"{name}('2024-02-29 10:30:00.250', 3)" for name in ("toDateTime64", "toDateTime64OrDefault")},
    "sleep": "",
    "sleepEachRow": "",
    # Calls whose variants are all real dates, since Millrace refuses others.
    "changeMonth": "changeMonth(toDateTime('2024-05-16'), 5)",
    "makeDate": "makeDate(2024, 2, 9)",
    **{name: f"{name}(2024, 2, 9, 10, 20, 20)" for name in ("makeDateTime", "makeDateTime64")},
    **{name: f"{name}(20240229103030)" for name in ("YYYYMMDDhhmmssToDateTime", "YYYYMMDDhhmmssToDateTime64")},
}
# Families whose integers may be of any size, and those whose first string may be any text.
ANY_INTEGER = {"Arithmetic", "Bits", "Comparison", "Encoding", "Formatting", "Hashes", "Rounding"}
ANY_TEXT = re.compile(r"String|Regular|Hashes|Encoding|Comparison")
NEEDS_EXACT_TEXT = re.compile(r"Decode|^un(hex|bin)$")
# Functions all of whose arguments ClickHouse needs to be constants.
ONLY_CONSTANTS = re.compile(r"rand[A-Z]|structureTo|(now64|ntile|randomFixedString|getSetting|defaultValueOfTypeName)$")
# Parameters that come first, but that a query would hold constant.
USUALLY_CONSTANT = re.compile(r"(function|unit|part|separator|format|pattern|needle|ranges|length|\(k0, k1\)), ")


@dataclass(frozen=True)
class Entry:
    """A row of system.functions."""

    name: str
    kind: str
    family: str
    parameters: str
    example: str


@dataclass(frozen=True)
class Trial:
    """A query over a table with these columns, which are expressions over `number` and `variant`."""

    columns: tuple[str, ...]
    select: str
    tail: str = ""


def bracketed(text: str, opening: int) -> tuple[list[str], int]:
    """The items of the list whose bracket is at `opening`, and the position after it."""
    items, depth, start = [], 0, opening + 1
    for token in TOKEN.finditer(text, opening):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if depth == 0 or (depth == 1 and token[0] == ","):
            items.append(text[start : token.start()].strip())
            start = token.end()
        if depth == 0:
            break
    return [item for item in items if item], start


@dataclass
class Call:
    head: str
    """The name, with an aggregate's parameters."""
    arguments: list[str]
    window: str

    @staticmethod
    def within(entry: Entry) -> "Call | None":
        example = CALLS.get(entry.name, entry.example.rpartition(" => ")[0])
        name = rf"\w+{entry.name}(If)?" if entry.kind == "Combinator" else entry.name
        if not (found := re.search(rf"\b{name}(?=\()", example)):
            return None
        opening = found.end()
        arguments, end = bracketed(example, opening)
        if example.startswith("(", end):
            opening = end
            arguments, end = bracketed(example, opening)
        return Call(example[found.start() : opening], arguments, example[end:] if entry.kind == "Window" else "")


class Variant:
    """Alters the literals of arguments. The arrays of one variant have one length, as functions of several need."""

    def __init__(self, index: int, entry: Entry, is_bold: bool) -> None:
        self.random = Random(f"{index} {entry.name}")
        self.length = self.random.randint(1, 16)
        self.any_integer = is_bold and entry.family in ANY_INTEGER
        self.any_text = is_bold and bool(ANY_TEXT.match(entry.family)) and not NEEDS_EXACT_TEXT.search(entry.name)
        self.fractions = is_bold and entry.family == "Mathematics"

    def argument(self, text: str, is_subject: bool) -> str:
        if re.search(r"\bnumber\b", text):
            return text
        if re.fullmatch(STRING, text):
            return f"'{self.text(text[1:-1])}'" if is_subject else text
        if re.fullmatch(r"-?\d+(\.\d+)?", text):
            return self.number(text, is_subject)
        if text.startswith("["):
            items = bracketed(text, 0)[0]
            return f"[{', '.join(self.element(self.random.choice(items)) for _ in range(self.length))}]"
        if called := re.match(r"(\w*)\(", text):
            items, end = bracketed(text, called.end() - 1)
            count = len(items) if called[1] in ("", "map", "tuple") else 1
            items[:count] = [self.argument(item, is_subject) for item in items[:count]]
            return f"{called[1]}({', '.join(items)}){text[end:]}"
        return re.sub(r"^\d+(?=::| <)", lambda digits: self.number(digits[0], False), text)

    def element(self, text: str) -> str:
        return str(70000 + self.random.randint(1, 9) ** 3) if text.isdigit() else self.argument(text, True)

    def number(self, text: str, is_subject: bool) -> str:
        value, sign = abs(float(text)), "-" if text.startswith("-") else ""
        if self.fractions or "." in text:
            return f"{sign}{max(value, 1) * self.random.uniform(0.1, 1):.4f}"
        if self.any_integer and is_subject:
            return f"{sign}{self.random.randint(1, 10 ** self.random.randint(3, 9))}"
        whole = abs(int(text))
        return f"{sign}{whole - self.random.randrange(20) if whole > 99 else self.random.randint(1, 2 * whole + 1)}"

    def words(self, most: int) -> list[str]:
        letters, random = string.ascii_lowercase + "AEIOU", self.random
        return ["".join(random.choices(letters, k=random.randint(2, 9))) for _ in range(random.randint(1, most))]

    def text(self, text: str) -> str:
        pick = self.random.randint
        if self.any_text:
            return " ".join([*self.words(4), text, *self.words(4)][: pick(1, 12)])
        if text.startswith("{"):
            return f'{{"id":{pick(1, 10**9)},"note":"{" ".join(self.words(6))}",{text[1:]}'
        if text.startswith(("http", "/?")):
            return re.sub(r"mill|(?<=[/.])[ab]\b", lambda _: "-".join(self.words(3)).lower(), text)
        text = re.sub(r"^\d{4}-\d\d-\d\d", f"{pick(1990, 2030)}-{pick(1, 12):02}-{pick(1, 28):02}", text)
        text = re.sub(r"\b\d\d:\d\d:\d\d\b", f"{pick(0, 23):02}:{pick(0, 59):02}:{pick(0, 59):02}", text)
        return re.sub(r"^\d+$|(?<=\.)\d(?=\.\d)", lambda _: str(pick(1, 120)), text)


class Example:
    def __init__(self, entry: Entry, call: Call, spoiled: str = "") -> None:
        """`spoiled` is a first argument on which the call fails, which one variant in eight then has."""
        self.entry, self.call, self.spoiled = entry, call, spoiled

    @staticmethod
    def of(entry: Entry, entries: dict[str, Entry]) -> "Example | None":
        """The example of toInt8OrNull shows only a failure, so its usual input comes from that of toInt8."""
        if not (call := Call.within(entry)):
            return None
        strict = entries.get(re.sub(r"Or(Null|Zero|Default)$", "", entry.name), entry)
        if strict is entry or not (usual := Call.within(strict)) or strict.kind != "Scalar":
            return Example(entry, call)
        return Example(entry, Call(call.head, usual.arguments, ""), call.arguments[0])

    def trial(self, varying: list[int], boldness: int, tail: str = "") -> Trial:
        """Boldness is 2 for values far from the example's, 1 for near ones, and 0 for the example's own."""
        variants = [Variant(index, self.entry, boldness == 2) for index in range(VARIANTS)]
        arguments, columns = list(self.call.arguments), []
        for position in varying:
            text = arguments[position]
            values = [variant.argument(text, position == varying[0]) if boldness else text for variant in variants]
            if self.spoiled.startswith("'") and position == 0:
                values[::8] = [self.spoiled] * len(values[::8])
            value = f"materialize({text})" if set(values) == {text} else f"[{', '.join(values)}][variant]"
            arguments[position] = f"c{position}"
            columns.append(f"{value} AS c{position}")
        return Trial(tuple(columns), f"{self.call.head}({', '.join(arguments)}){self.call.window}", tail)

    def forms(self) -> Iterator[tuple[str, list[Trial]]]:
        """Each way to time the function, with the trials for it. The first that ClickHouse accepts is the one."""
        name, arguments = self.entry.name, self.call.arguments
        free = [position for position, text in enumerate(arguments) if "->" not in text and text != "NULL"]
        if ONLY_CONSTANTS.match(name):
            free = []
        if USUALLY_CONSTANT.match(self.entry.parameters):
            free = free[1:] + free[:1]

        def trials(*choices: list[int], tail: str = "") -> list[Trial]:
            return [self.trial(varying, boldness, tail) for varying in choices for boldness in (2, 1, 0)]

        if self.entry.kind == "Scalar":
            yield name, trials(*[[position] for position in free]) or trials([])
            numbers = [position for position in free[1:] if not arguments[position].startswith("'")]
            if len(free) > 1:
                yield f"{name} (all vary)", trials(free, *([free[:1] + numbers] if numbers else []))
            return
        yield name, trials(free, free[:1])
        if self.entry.kind != "Window":
            yield f"{name} (by key)", trials(free, free[:1], tail=" GROUP BY key")
