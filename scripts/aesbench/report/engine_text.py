"""Is an engine worth it? The answer in plain words."""

from ..findings import challenges, failures
from ..findings.engines import LEAST_SAVING, Engine, Trial, pays_from
from ..findings.offload import AnyOffload, doubts_of
from ..results.rows import Row
from ..results.series import host_name
from ..text import rate_text, units


def title(engine: Engine, says_host: bool) -> str:
    where = f" on {host_name(engine.rows[0].host)}" if says_host else ""
    return f"Is {engine.name} worth it{where}?"


def _places(some: list[Row], others: list[Row]) -> str:
    """Where those rows stand, among the others of their engine."""
    largest = max(row.size for row in some)
    if all(row.message_bytes for row in (*some, *others)) and all(
        row.size > largest for row in others
    ):
        return f"Up to {units.exact_size(largest)}"
    names = (row.place(False) if row.message_bytes else row.workload for row in some)
    return f"In {units.counted(len(some), 'case')} ({units.listed(list(dict.fromkeys(names)))})"


def _by_interrupts(rows: list[Row]) -> str:
    counted = [row for row in rows if row.counter("interrupts") is not None]
    silent = [row for row in counted if row.fell_back]
    answered = [row for row in counted if not row.fell_back]
    if not counted:
        uncounted = "Its interrupts could not be counted, so a fall-back to the CPU would not show."
        return uncounted if rows[0].backend == "linux" else ""
    if not silent:
        return "It raised interrupts, so it was used."
    if not answered:
        return "It raised no interrupt. Either its driver did the work on the CPU, or it polls."
    return (
        f"{_places(silent, answered)} it raised no interrupt, so the work probably fell back to "
        "the CPU. Those cases do not count. It was used in the others."
    )


def _by_their_number(rows: list[Row]) -> str:
    shares = {row: share for row in rows if (share := row.share_of_interrupts)}
    if not shares:
        return ""
    others = [row for row in rows if row not in shares]
    return (
        f" {_places(list(shares), others)} as few as {units.percent(min(shares.values()))} of the "
        "messages raised one, so the CPU probably did the rest."
    )


def _by_pauses(rows: list[Row]) -> str:
    """A provider that waits for a device pauses its job. At depth 1 it has no job."""
    in_jobs = [row for row in rows if row.counter("pauses") is not None]
    paused = [row for row in in_jobs if row.counter("pauses")]
    unpaused = [row for row in in_jobs if not row.counter("pauses")]
    opening = "A provider does not say what it runs on"
    if not in_jobs:
        return f"{opening}. To see whether it waits for a device, add --depth to the sweep."
    if not paused:
        return f"{opening}. This one never paused to wait for a device, so it may run on the CPU."
    text = f"{opening}. This one paused, which suggests that it waits for a device."
    if unpaused:
        text += f" {_places(unpaused, paused)} it did not, so there it probably ran on the CPU."
    return text


def right_and_used(engine: Engine) -> str:
    if engine.failed:
        return failures.sentence(engine.failed)
    rows = engine.rows
    cases = "its one case" if len(rows) == 1 else f"all {len(rows)} cases"
    used = _by_pauses(rows) if rows[0].provider else _by_interrupts(rows) + _by_their_number(rows)
    return f"Its output was right in {cases}. {used}".rstrip()


def _how(row: Row, along_bursts: bool) -> str:
    """How many messages it had in flight."""
    bursts = f" in bursts of {row.burst}" if row.burst > 1 and not along_bursts else ""
    threads = f" on {row.threads} threads" if row.threads > 1 else ""
    return f"depth {row.depth}{bursts}{threads}"


def _case(row: Row, along_bursts: bool) -> str:
    return f"{row.place(along_bursts)} and {_how(row, along_bursts)}"


def _from_what_depth(trial: Trial) -> str:
    """The last depth that does not pay, the first that does, and the one that pays soonest."""

    def answer(offload: AnyOffload, remark: str = "") -> str:
        how = _how(offload.series.first, trial.along_bursts)
        return f"At {how}{remark}: {offload.verdict[0].lower()}{offload.verdict[1:]}."

    first, best = trial.first_to_pay, trial.best
    if len(trial.offloads) == 1:
        return answer(best, ", the only one tried")
    if not first:
        return answer(best, ", where it does best")
    before = trial.offloads[: trial.offloads.index(first)][-1:]
    after = [best] if best.verdict != first.verdict else []
    return " ".join(map(answer, [*before, first, *after]))


def _at_its_best(trial: Trial) -> str:
    cases = (it for race in trial.races for it in zip(race.rows, race.ratios, strict=True))
    row, ratio = max(cases, key=lambda it: it[1].value)
    return (
        f"Its best is {ratio.rounded} the baseline's rate, with {rate_text.of(row)} at "
        f"{_case(row, trial.along_bursts)}, where a call takes {units.duration(row.latency, 2)}."
    )


def _cpu_time(trial: Trial) -> str:
    saving = trial.saving
    if not saving:
        return ""
    case = _case(saving.row, trial.along_bursts)
    if saving.share < LEAST_SAVING:
        cost = units.padded(1 - saving.share, 2)
        return (
            f"It frees no CPU time: even at {case}, driving it takes {cost}x the CPU time of "
            "doing the work."
        )
    since = saving.since.place(trial.along_bursts)
    earlier = "" if saving.since is saving.row else f", and some from {since}"
    return f"It frees {units.percent(saving.share)} of the CPU's time at {case}{earlier}."


def _other_ways(trial: Trial) -> list[challenges.Challenge]:
    """The rival cipher; and, if it beats one core, the hardest test against all of them."""
    every = trial.fastest.challenges
    on_all = [it for it in every if it.cores and trial.first_to_pay]
    return [it for it in every if not it.cores] + on_all[-1:]


def _in_user_space(trial: Trial) -> str:
    wider = trial.in_user_space
    if not wider or not wider.best.baseline:
        return ""
    answer = wider.best.verdict
    return (
        f"A program could call a library instead. Against {wider.best.baseline.name}, at "
        f"{_how(wider.best.series.first, wider.along_bursts)}: {answer[0].lower()}{answer[1:]}."
    )


def of_trial(trial: Trial) -> str:
    row, baseline = trial.best.series.first, trial.best.baseline
    work = f"{row.job}, on {row.mix}" if trial.along_bursts else row.job
    work += f", under {row.keys} keys" if row.keys > 1 else ""
    if not trial.races or not baseline:
        return (
            f"Does it pay in {work}? Unknown: no CPU ran the same cases. Run both in one sweep, "
            f"with --backend {','.join(dict.fromkeys((row.backend, 'native')))}."
        )
    parts = (
        f"Does it pay in {work}, against {baseline.name}, as {baseline.timing}?",
        _from_what_depth(trial),
        _at_its_best(trial),
        _cpu_time(trial),
        challenges.in_words(_other_ways(trial)),
        _in_user_space(trial),
    )
    return " ".join(filter(None, parts))


def _where_it_starts(trial: Trial) -> str:
    start = pays_from(trial.best) or 0
    place = f"burst {start}" if trial.along_bursts else f"about {units.about_size(start)}"
    return f"from {place}, at {_how(trial.best.series.first, trial.along_bursts)}"


def _provisos(trials: list[Trial]) -> str:
    bests = (trial.best for trial in trials)
    met = [(it.race, it.baseline) for it in bests if it.race and it.baseline]
    text = ""
    if any(baseline.timing == "published" for _, baseline in met):
        text += " That rests on a published rate, so measure the CPU too."
    if doubts := sorted({it for race, baseline in met for it in doubts_of(race, baseline)}):
        text += f" This is unsure: {', '.join(doubts)}."
    return text


def _on_speed(trials: list[Trial]) -> str:
    races = [race for trial in trials for race in trial.races]
    rival = "one core" if all(race.against_one_core for race in races) else "the baseline"
    paying = [trial for trial in trials if trial.first_to_pay]
    if not paying and any(race.wins for race in races):
        return f"It beats {rival} in some cases, but not at the largest size or burst"
    if not paying:
        is_close = any(ratio.high > 1 for race in races for ratio in race.ratios)
        return f"It has no clear lead over {rival}" if is_close else f"It is slower than {rival}"
    text = f"It can beat {rival}"
    if len(trials) == 1:
        text += f" {_where_it_starts(trials[0])}"
    elif len(paying) < len(trials):
        text += f" in {len(paying)} of {len(trials)} kinds of work"
    if all(any(it.beats_the_accelerator for it in _other_ways(trial)) for trial in paying):
        text += ", but not the CPU at its best"
    elif all(it.in_user_space and not it.in_user_space.first_to_pay for it in paying):
        text += ", but not a library in user space"
    return text


def verdict(engine: Engine) -> str:
    """The whole answer in one line."""
    if engine.failed:
        return "No. It failed, so do not trust it with data."
    if all(row.fell_back for row in engine.rows):
        return "Unknown: nothing shows that the engine did the work."
    if not engine.trials:
        return "Its output was right. Its speed is unknown, since its times are emulated."
    trials = [trial for trial in engine.trials if trial.races]
    if not trials:
        return "Its output was right, but there is no CPU to compare its speed with."
    shares = [trial.saving.share for trial in trials if trial.saving]
    if not shares:
        cpu_time = ""
    elif max(shares) < LEAST_SAVING:
        cpu_time = " It frees no CPU time."
    else:
        cpu_time = f" It frees up to {units.percent(max(shares))} of the CPU's time."
    return f"{_on_speed(trials)}.{cpu_time}{_provisos(trials)}"


def about_cpu_time(engine: Engine) -> str:
    if not any(trial.saving for trial in engine.trials):
        return ""
    return (
        "CPU time is that of the whole program, polling included. It leaves out the kernel's own "
        "threads, and may leave out interrupts, so the time freed is an upper bound."
    )
