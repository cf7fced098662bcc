"""How far the first and second passes agree."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Q, Sum

from annotation.kinds import KINDS, Kind
from annotation.models import Annotation, Tally
from annotation.progress import unusable
from collection.models import Sample, Study

Pair = tuple[str, str]


@dataclass
class Agreement:
    hidden: bool  # The second annotator saw no suggestions.
    words: int = 0
    same_words: int = 0
    same_strokes: int = 0
    kinds: Counter[Pair] = field(default_factory=Counter)
    # Pairs of kinds, in either order. A kind twice means another sub-word, look or drop.
    confusions: Counter[Pair] = field(default_factory=Counter)

    @property
    def word_share(self) -> float:
        return self.same_words / self.words

    @property
    def stroke_share(self) -> float | None:
        return self.same_strokes / self.kinds.total() if self.kinds else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa over the strokes' kinds. None while both have used one kind alone."""
        firsts: Counter[str] = Counter()
        seconds: Counter[str] = Counter()
        for (first, second), count in self.kinds.items():
            firsts[first] += count
            seconds[second] += count
        total = self.kinds.total()
        observed = total * sum(self.kinds[kind, kind] for kind in firsts)
        chance = sum(firsts[kind] * seconds[kind] for kind in firsts)
        return (observed - chance) / (total**2 - chance) if chance < total**2 else None

    @property
    def commonest(self) -> list[tuple[Kind, Kind, int]]:
        return [(KINDS[one], KINDS[two], n) for (one, two), n in self.confusions.most_common(5)]


def measure(study: Study) -> list[Agreement]:
    """Agreement on the usable samples with suggestions shown, then hidden, where there is any."""
    found: dict[bool, Agreement] = {}
    one, *others = (samples.values("pk") for samples in unusable(study))
    counts = _sums(Q(study=study)) - _sums(Q(sample__in=one.union(*others)))
    for (hidden, first, second, same), count in counts.items():
        this = found.setdefault(hidden, Agreement(hidden))
        if not first:
            this.words += count
            this.same_words += count * same
            continue
        this.kinds[first, second] += count
        this.same_strokes += count * same
        if not same:
            this.confusions[min(first, second), max(first, second)] += count
    return [found[hidden] for hidden in sorted(found) if found[hidden].words]


def _sums(condition: Q) -> Counter[tuple[bool, str, str, bool]]:
    tallies = Tally.objects.filter(condition).values_list("hidden", "first", "second", "same")
    return Counter({row[:4]: row[4] for row in tallies.annotate(Sum("count"))})


def record(first: Annotation, second: Annotation) -> None:
    counts = Counter({("", "", first.agrees_with(second)): 1})
    if not (first.cancelled or second.cancelled):
        pairs = zip(first.tags, second.tags, strict=True)
        counts.update((one["kind"], two["kind"], one == two) for one, two in pairs)
    forget(first.sample)
    shared = {
        "sample": first.sample,
        "study_id": first.study_id,
        "hidden": second.unchanged is None,
    }
    Tally.objects.bulk_create(
        Tally(first=one, second=two, same=same, count=count, **shared)
        for (one, two, same), count in counts.items()
    )


def forget(sample: Sample) -> None:
    Tally.objects.filter(sample=sample).delete()
