"""What tells the cases of a design space apart: kernel, cipher, size, keys, burst, settings."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import CommandError
from ..options import unknown
from ..results.depths import Depths
from ..results.rows import Row, pairs
from ..results.series import Files, distinct_rows, host_name
from ..results.user_files import names_a_file
from ..text import units

ABSENT = "-"
_SELF_EVIDENT = ("cipher", "direction", "workload", "size", "kernel", "backend", "host")


@dataclass(frozen=True)
class Factor:
    name: str
    heading: str
    of: Callable[[Row], str]

    def text(self, value: str) -> str:
        """With its name, unless the value speaks for itself."""
        return value if self.name in _SELF_EVIDENT else f"{self.heading}={value}"

    def is_setting_of(self, row: Row) -> bool:
        return self.name.startswith(f"{row.backend}.")

    def order(self, rows: list[Row]) -> dict[str, int]:
        """Each value's place: numbers ascend, and words keep the order of the files."""
        first_rows: dict[str, Row] = {}
        for row in rows:
            first_rows.setdefault(self.of(row), row)

        def place(value: str) -> tuple[bool, float]:
            row = first_rows[value]
            # A label such as 1.10 or 7e41 is no number.
            own = {"size": row.message_bytes, "rate": row.load.offered, "label": None}
            try:
                number = own[self.name] if self.name in own else float(value)
            except ValueError:
                number = None
            return number is None, number or 0

        return {value: at for at, value in enumerate(sorted(first_rows, key=place))}


def _size(row: Row) -> str:
    return units.exact_size(row.message_bytes) if row.message_bytes else ABSENT


def _workload(row: Row) -> str:
    """`Nx1` is no more than a size."""
    return ABSENT if row.message_bytes else row.workload


def _spellings_of_load(row: Row) -> list[str]:
    """As --rate takes it."""
    packets = units.message_rate(row.offered_messages_per_second).replace("msg/s", "pps")
    return [units.link_rate(row.offered_rate), units.rate(row.offered_rate), packets]


_ALWAYS_APART: dict[str, Callable[[Row], str]] = {
    "cipher": lambda row: row.cipher,
    "direction": lambda row: row.direction,
    "workload": _workload,
    "size": _size,
    "keys": lambda row: str(row.keys),
    "burst": lambda row: str(row.burst),
    "kernel": lambda row: row.subject,
    "threads": lambda row: str(row.threads),
    "depth": lambda row: str(row.depth),
    "rate": lambda row: row.offered_text if row.is_paced else ABSENT,
    "label": lambda row: row.label or ABSENT,
    "host": lambda row: ABSENT if row.modelled or row.status != "ok" else host_name(row.host),
}
# These mostly follow from the others, so they show only when asked for or needed.
_AS_NEEDED: dict[str, Callable[[Row], str]] = {
    "messages": lambda row: str(row.messages),
    "device": lambda row: row.device,
    "backend": lambda row: row.backend,
    "offered_messages_per_second": lambda row: f"{row.load.offered or ABSENT}",
}
AS_NEEDED = [Factor(name, name, of) for name, of in _AS_NEEDED.items()]


def _setting(name: str, heading: str) -> Factor:
    owner = name.partition(".")[0]

    def value(row: Row) -> str:
        if name == "arrivals" and row.is_paced:
            return pairs(row.settings).get(name, "poisson")
        return pairs(row.settings).get(
            name, "default" if owner in (row.backend, "message") else ABSENT
        )

    return Factor(name, heading, value)


def _items(text: str) -> list[str]:
    """Between its commas. Those in a name such as gcm_base(ctr-aes-ce,ghash-ce) do not count."""
    items: list[str] = []
    for part in text.split(","):
        if items and items[-1].count("(") > items[-1].count(")"):
            items[-1] += f",{part}"
        else:
            items.append(part)
    return items


class Factors:
    """Those of some rows."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        names = list(dict.fromkeys(name for row in rows for name in pairs(row.settings)))
        uses = Counter([*_ALWAYS_APART, *_AS_NEEDED, *(name.split(".", 1)[-1] for name in names)])
        self._settings = [
            _setting(name, short if uses[short := name.split(".", 1)[-1]] == 1 else name)
            for name in names
        ]
        self._plain = [Factor(name, name, of) for name, of in _ALWAYS_APART.items()]
        # A user's program is told by the kernel's name already.
        self._told = [it for it in self._plain + self._settings if not it.name.endswith(".program")]

    def named(self, choice: str) -> Factor:
        name = choice.strip().lower()
        name = {"bytes": "size", "sizes": "size", "bursts": "burst"}.get(name, name)
        known = [*self._plain, *AS_NEEDED, *self._settings]
        for factor in known:
            if name in (factor.name.lower(), factor.heading.lower()):
                return factor
        raise unknown("setting or column", choice.strip(), (factor.name for factor in known))

    def listed(self, choices: list[str]) -> list[Factor]:
        names = [name for names in choices for name in names.replace(";", ",").split(",")]
        return [self.named(name) for name in names if name.strip()]

    def values_of(self, factor: Factor) -> list[str]:
        return [value for value in factor.order(self._rows) if value != ABSENT]

    def constant(self) -> list[tuple[Factor, str]]:
        found = ((factor, self.values_of(factor)) for factor in self._told)
        return [(factor, values[0]) for factor, values in found if len(values) == 1]

    def varying(self) -> list[Factor]:
        """A backend's setting does not vary just because other backends lack it."""

        def varies(factor: Factor) -> bool:
            counts_absence = factor.name in ("workload", "size", "rate", "label")
            return len(factor.order(self._rows) if counts_absence else self.values_of(factor)) > 1

        return list(filter(varies, self._told))

    def chosen(self, choices: list[str]) -> dict[Factor, set[str]]:
        """From `NAME=VALUE,...`. A word without a name is another value for the last."""
        chosen = defaultdict(set)
        factor = None
        for word in filter(str.strip, _items(",".join(choices).replace(";", ","))):
            name, equals, value = word.partition("=")
            if equals:
                factor = self.named(name)
            if factor is None:
                raise CommandError(f"'{word}' needs a name; write it like cores=4")
            chosen[factor].add(self._value_named(factor, value if equals else word))
        return chosen

    def _value_named(self, factor: Factor, choice: str) -> str:
        def spellings(row: Row, value: str) -> list[str]:
            more = {
                "size": [str(row.message_bytes), value[:-2]],
                "kernel": [row.kernel, row.backend],
                "rate": _spellings_of_load(row) if factor.name == "rate" else [],
            }
            return [it.lower().replace(" ", "") for it in (value, *more.get(factor.name, []))]

        wanted = choice.lower().replace(" ", "")
        if names_a_file(factor.name):
            # Rows keep only the end of a file's path.
            ends = [it for it in self.values_of(factor) if choice.strip().endswith(f"/{it}")]
            if ends:
                return max(ends, key=len)
        found = {it for row in self._rows if wanted in spellings(row, it := factor.of(row))}
        if len(found) != 1:
            raise unknown(f"value of {factor.heading}", choice.strip(), self.values_of(factor))
        return found.pop()


def where(files: Files, choices: list[str]) -> Files:
    """For the values of --where."""
    if not choices:
        return files
    every = distinct_rows(files)
    wanted, depths = Factors(every).chosen(choices).items(), Depths(every)

    def fits(row: Row) -> bool:
        return all(
            factor.of(row) in values or (factor.name == "depth" and depths.stands_for_all(row))
            for factor, values in wanted
        )

    kept = {name: list(filter(fits, rows)) for name, rows in files.items()}
    if not any(kept.values()):
        raise CommandError(f"no row has all of {','.join(choices)}")
    return kept
