"""An analysis in sentences."""

import statistics
from collections.abc import Callable

from phylonet_py.analysis.results import Analysis
from phylonet_py.data.changes import EXPECTED, told
from phylonet_py.errors import name_list
from phylonet_py.networks.clades import Clade, Reticulation
from phylonet_py.report import tables
from phylonet_py.resampling.gain_test import SIGNIFICANCE
from phylonet_py.version import __version__

# A species in fewer loci than this share of the median is placed on little evidence.
_RARE_SHARE = 0.1

Namer = Callable[[Clade], str]


def listed(clade: Clade) -> str:
    if len(clade) > 4:
        return f"the clade of {', '.join(clade[:3])} and {len(clade) - 3} more"
    return clade[0] if len(clade) == 1 else f"({', '.join(clade)})" if clade else "another hybrid"


def answer(analysis: Analysis, name: Namer = listed) -> list[str]:
    """Which hybrids, how sure, and what is doubtful."""
    lines = []
    if analysis.stopped:
        lines.append("Unfinished: these are the best networks so far. Add --resume to go on.")
    lines += _suggestion(analysis)
    chosen = analysis.chosen
    rows = tables.reticulation_rows(chosen, analysis)
    lines += [_hybrid(*both, name) for both in zip(chosen.reticulations, rows, strict=True)]
    for doubt in analysis.doubtful:
        found, loci = doubt.reticulation, _count(len(doubt.loci), "locus", "loci")
        lines.append(
            f"Doubtful, and not suggested: {found.gamma:.1%} of {name(found.hybrid)} from "
            f"{_donor(found, name)}, as {doubt.reason} ({loci} in loci.tsv)."
        )
    lines += ["Rare introgression can look like such an error."] * bool(analysis.doubtful)
    return lines + _rivals(analysis) + _cautions(analysis)


def data_notes(analysis: Analysis) -> list[str]:
    """What was done to the data, and every warning that was given."""
    record = analysis.data.record
    asked = [
        text for kind, text in told(record.changes, record.trees_read).items() if kind in EXPECTED
    ]
    return list(dict.fromkeys([*asked, *record.notes, *analysis.notes]))


def methods_paragraph(analysis: Analysis) -> str:
    settings, data = analysis.settings, analysis.data
    rooting = "taken as rooted" if data.rooted else "left unrooted"
    if settings.get("outgroup"):
        rooting = f"rooted on {', '.join(settings['outgroup'])}"
    elif settings.get("root_on"):
        rooting = "rooted for the fewest deep coalescences on a species tree"
    if settings.get("collapse") is not None:
        rooting += f", and edges with support below {settings['collapse']:g} were contracted"
    how = "by maximising the pseudo-likelihood of rooted triples (Yu and Nakhleh 2015)"
    if settings.get("method") == "refined":
        how = (
            "by its refined method: a pseudo-likelihood of rooted triples (Yu and Nakhleh 2015), "
            "weighted against their redundancy, proposed networks, and a composite likelihood of "
            f"{'those triples and of ' * data.rooted}unrooted five-taxon subsets under the "
            "multispecies network coalescent (Yu, Degnan and Nakhleh 2012) chose and fitted them"
        )
    most = _count(analysis.levels[-1].k, "reticulation")
    sentences = [
        f"Gene trees of {data.count} loci on {len(data.species)} species were {rooting}.",
        f"Networks with up to {most} were inferred with phylonet-py {__version__} {how}.",
    ]
    if analysis.steps:
        sentences.append(
            f"A reticulation was accepted if its studentised gain had p < {SIGNIFICANCE} "
            "against loci simulated without it, and did not rest on outlying loci."
        )
    if validation := analysis.cross_validation:
        sentences.append(
            f"Their number was chosen by {validation.folds}-fold cross-validation over loci."
        )
    if found := analysis.chosen.support:
        sentences.append(f"Support is from {found.replicates} bootstrap replicates of the loci.")
    return " ".join(sentences)


def _hybrid(found: Reticulation, row: tables.Row, name: Namer) -> str:
    share = "an undetermined share" if row["identifiable"] is False else f"{found.gamma:.0%}"
    if row["gamma_low"] is not None:
        share += f" (95% interval {row['gamma_low']:.0%} to {row['gamma_high']:.0%})"
    parts = [
        f"Hybrid: {name(found.hybrid)}, beside {name(found.major_sister)}, with {share} from "
        + _donor(found, name),
        f"bootstrap support {row['support']:.0f}%" if row["support"] is not None else "",
        "the direction is not determined" * (row["direction_determined"] is False),
        "it needs an unsampled or extinct donor" * bool(row["unsampled_donor"]),
        "it is doubtful" * bool(row["doubtful"]),
    ]
    return "; ".join(filter(None, parts)) + "."


def _donor(found: Reticulation, name: Namer) -> str:
    if found.minor_sister == found.major_sister:
        return "another point of that lineage"
    return f"the side of {name(found.minor_sister)}"


def _suggestion(analysis: Analysis) -> list[str]:
    k, most = analysis.suggested_k, analysis.levels[-1].k
    if not most:
        return []
    if k is None:
        return [f"No number of reticulations was chosen; this is the best with at most {most}."]
    lines = [f"The loci support {_count(k, 'reticulation') if k else 'no reticulation'}."]
    if analysis.cross_validation:
        lines = [f"Cross-validation suggests {_count(k, 'reticulation')}."]
    if k == most:
        lines.append("That is the most that was tried, so try a larger -k.")
    if count := len(analysis.set_aside):
        lines.append(f"The networks were chosen without {count} loci that made a doubtful one.")
    return lines


def _rivals(analysis: Analysis) -> list[str]:
    chosen, lines = analysis.chosen, []
    if count := len(chosen.equivalent):
        others = _count(count, "other network fits", "other networks fit")
        lines.append(f"At k = {chosen.k}, {others} exactly as well.")
    if count := len(chosen.plausible):
        others = _count(count, "other network is", "other networks are")
        lines.append(f"At k = {chosen.k}, {others} not significantly worse.")
    fitted = [*chosen.full_likelihoods[1:], *(each.full_likelihood for each in chosen.plausible)]
    if scores := [score for score in fitted if score is not None]:
        lead = chosen.full_likelihoods[0] - max(scores)
        lines.append(
            f"By full likelihood the network shown is {abs(lead):.2f} log units "
            f"{'ahead of' if lead >= 0 else 'behind'} the best of the others."
        )
    elif chosen.equivalent:
        lines.append("To compare them on whole gene trees, add --resume --full-likelihood.")
    return lines


def _cautions(analysis: Analysis) -> list[str]:
    data, lines = analysis.data, []
    if not data.rooted:
        lines.append("The gene trees are unrooted, so the root shown is not determined.")
    counts = data.loci_per_species
    least = _RARE_SHARE * statistics.median(counts.values() or [0])
    if rare := {name: count for name, count in counts.items() if count < least}:
        most = f"at most {max(rare.values())} of {data.count}"
        lines.append(f"Placed on few loci: {name_list(rare)} ({most}).")
    return lines


def _count(number: int, one: str, several: str = "") -> str:
    return f"{number} {one if number == 1 else several or one + 's'}"
