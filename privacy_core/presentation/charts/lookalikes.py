"""Why removing names is not enough: sparsity and the scoreboard attack."""

from collections.abc import Sequence

from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.wording import words
from privacy_core.privacy_models.results import Block, PrivacyModels, Scoreboard, Scoring, Sparsity

_BLOCKS: dict[Block, str] = {"clinical": "Clinical columns", "genes": "Genes"}
_SCORINGS: dict[Scoring, str] = {"weighted": "Rare facts count most", "minimum": "Every fact must fit"}
# No generator is drawn in these charts, so they keep clear of the generators' colours.
_LOOKS = (style.Look(style.TEAL, "circle"), style.Look(style.GREY, "square"))
_A_FEW = 5


def sparsity(curves: Sequence[Sparsity]) -> Chart:
    plain = {"mode": "lines", "hoverinfo": "x+y"}
    traces = [
        style.curve(_BLOCKS[each.block], each.similarities, each.shares, look, dash=dash) | plain
        for each, look, dash in zip(curves, _LOOKS, ("solid", "dash"), strict=False)
    ]
    x = style.SHARE_AXIS | {"title": "How alike (ε)"}
    y = style.SHARE_AXIS | {"title": "Patients with such a look-alike (δ)"}
    return Chart(
        "Who has a look-alike (sparsity)",
        "A curve that falls well before 100% means that nobody has a near twin to hide behind. This ε and δ "
        "are not those of differential privacy.",
        style.figure(traces, x, y) if traces else None,
    )


def _curve(name: str, look: style.Look, board: Scoreboard, opacity: float) -> list[Spec]:
    hovers = [
        style.hover(name, f"Facts known: {facts}", f"Found: {words.with_interval(each)}")
        for facts, each in zip(board.facts, board.success, strict=True)
    ]
    traces = [
        style.band(None, board.facts, board.success, style.faded(look.colour, opacity)),
        style.curve(name, board.facts, (each.value for each in board.success), look, hovers),
    ]
    if board.reference:
        chance = [each.value for each in board.reference]
        traces.append(style.guide(None, board.facts, chance, "dash", look.colour))
    return [trace | {"legendgroup": style.group(name)} for trace in traces]


def _figure(traces: Sequence[Spec], board: Scoreboard) -> Spec:
    y = style.SHARE_AXIS | {"title": "Patients found"}
    return style.figure(traces, {"title": "Facts that the attacker knows", "tickvals": board.facts}, y)


def _terms(board: Scoreboard) -> str:
    return (
        f"{board.wrong_facts * 100:g}% of the facts are wrong. Found means that the row picked is more than "
        f"{board.similarity * 100:g}% like the patient."
    )


def scoreboard(boards: Sequence[Scoreboard], block: Block) -> Chart:
    """On the cohort itself."""
    chosen = {board.scoring: board for board in boards if board.block == block}
    title = f"Finding a patient from a few {'genes' if block == 'genes' else 'clinical facts'}"
    traces = [
        trace
        for (scoring, name), look in zip(_SCORINGS.items(), _LOOKS, strict=True)
        for trace in _curve(name, look, chosen[scoring], 0.18)
    ]
    board = chosen["weighted"]
    facts, found = [*zip(board.facts, board.success, strict=True)][:_A_FEW][-1]
    how = {
        "clinical": "The attacker scores every row against what they know and picks the best (the scoreboard attack).",
        "genes": "Measured values are seldom shared, so a few of them, held exactly, work like a fingerprint.",
    }
    caption = (
        f"With only the names removed from the real cohort, {counted(facts, 'gene' if block == 'genes' else 'fact')} "
        f"would find {words.percent(found.value)} of patients. {how[block]}"
    )
    return Chart(title, caption, _figure(traces, board), [_terms(board)])


def release_scoreboard(assessment: Assessment, models: PrivacyModels) -> Chart:
    """Of each generator's first replicate, where rare facts count most."""
    looks = style.looks(assessment)
    boards: dict[str, Scoreboard] = {}
    for release in models.releases:
        for board in release.scoreboard:
            if board.scoring == "weighted":
                success = board.matched_success or board.success
                boards.setdefault(release.generator, board.model_copy(update={"success": success}))
    traces = [trace for name, board in boards.items() for trace in _curve(name, looks[name], board, 0.08)]
    others = "Holdout" if models.reference_kind == "holdout" else "Other patients"
    assessed = (release.generator for release in models.releases)
    first = next(iter(boards.values()), None)
    return Chart(
        "The same search in each release",
        "The attacker looks for a real patient's clinical record among the synthetic rows. A line well above "
        "its dashed reference points to near copies.",
        _figure([*traces, style.guide(others, [], [], "dash")], first) if first else None,
        ([f"Each generator's first release. {_terms(first)}"] if first else [])
        + words.gap_notes((name, "It has no clinical values.") for name in assessed if name not in boards),
    )
