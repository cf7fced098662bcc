"""From samples and options to a list of experiments, each one method on one split of a cohort."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analysis.methods import catalogue, wording
from analysis.methods.arrays import Ints
from analysis.methods.catalogue import DEVICE, Method
from analysis.methods.cohorts import UNUSED, Cohort, cohort_of, grouped, split
from analysis.methods.inputs import Store
from analysis.methods.options import Options
from analysis.methods.records import Record, admitted, mixed, record_of
from ink.errors import InputError
from ink.language import gettext as _
from ink.sample import Sample

_BLOCK_SAMPLES, _BLOCK_POINTS = 500, 500_000
_MOST_FOREST_CELLS = 4_000_000  # Samples × classes. Each costs a forest about a kilobyte.


@dataclass(frozen=True, eq=False)
class Experiment:
    number: int
    method: Method
    cohort: Cohort
    split: str
    folds: Ints
    options: Options


@dataclass
class Plan:
    options: Options
    methods: list[Method]
    records: list[Record] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # Before any cohort was formed.
    experiments: list[Experiment] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)


def make_plan(
    samples: Iterable[Sample], options: Options, store: Store, own: Sequence[Method] = ()
) -> Plan:
    """Read the samples once, into `store`. Raises `InputError` if nothing can be evaluated."""
    methods = catalogue.chosen(options, own)
    options = replace(options, methods=tuple(method.name for method in methods))
    plan = Plan(options, methods)
    _collect(plan, samples, store)
    for (split_name, pooling), alike in grouped(methods, lambda m: _design(m, options)).items():
        for cohort, name in _cohorts(plan, pooling, split_name):
            _add(plan, alike, cohort, name)
    if not any(e.split != catalogue.SITTINGS for e in plan.experiments):
        raise InputError(wording.why_nothing(plan.skipped, plan.left_out))
    return plan


def _collect(plan: Plan, samples: Iterable[Sample], store: Store) -> None:
    starts, points = [0], 0
    block: list[Sample] = []
    texts: set[str] = set()
    for sample in admitted(samples, plan.options, texts):
        if isinstance(sample, str):
            plan.left_out[sample] += 1
            continue
        if len(block) == _BLOCK_SAMPLES or points > _BLOCK_POINTS:
            store[f"samples-{len(starts) - 1}"] = block
            starts.append(len(plan.records))
            block, points = [], 0
        block.append(sample)
        points += sample.ink.n_points
        plan.records.append(record_of(sample, plan.options.task))
    store[f"samples-{len(starts) - 1}"] = block
    store["starts"] = np.array(starts)
    for prompt in plan.options.prompts:
        if prompt not in texts:
            raise InputError(_("No sample has the text “%(text)s”.") % {"text": prompt})


def _design(method: Method, options: Options) -> tuple[str, str]:
    """The method's split, and whether its samples go by "prompt", by "group" or "all" together."""
    if options.task == "verify":
        return catalogue.ENROLMENT, "prompt"
    pooling = "all" if options.task == "text" or options.pool else "prompt"
    if options.protocol == "shared" or not method.paper:
        return catalogue.SHARED, pooling
    return method.paper_split, "group" if method.paper == "dad" else pooling


def _cohorts(plan: Plan, pooling: str, name: str) -> Iterator[tuple[Cohort, str]]:
    records, task = plan.records, plan.options.task

    def key(row: int) -> tuple[str | None, int | None]:
        record = records[row]
        return (
            record.text if pooling == "prompt" else None,
            record.group if pooling == "group" else None,
        )

    sets = grouped(range(len(records)), key)
    for prompt, group in sorted(sets, key=lambda key: (key[0] or "", key[1] or 0)):
        rows = sets[prompt, group]
        yield cohort_of(records, rows, task, prompt, group), name
        if name == catalogue.SHARED and task == "writer" and not plan.options.sweep:
            returning = cohort_of(records, rows, task, prompt, returning=True)
            if len(returning.classes) > 1:
                yield returning, catalogue.SITTINGS


def _add(plan: Plan, methods: list[Method], cohort: Cohort, name: str) -> None:
    options = plan.options
    where = {"prompt": cohort.prompt, "group": cohort.group, "split": name}
    if len(cohort.classes) < (1 if cohort.forged.any() else 2):
        code = "few_texts" if options.task == "text" else "few_writers"
        plan.skipped.append({"method": None, **where, **wording.remark(code)})
        return
    by_writer = name == catalogue.SHARED and options.task == "text"
    folds = split(cohort, name, by_writer=by_writer, seed=options.seed)
    able = []
    for method in methods:
        if objection := _objection(method, cohort, folds):
            plan.skipped.append({"method": method.name, **where, **objection})
        else:
            able.append(method)
    devices = [plan.records[row].device for row in cohort.rows]
    if able and options.task != "text" and mixed(devices):
        able.append(DEVICE)
    for method in able:
        number = len(plan.experiments)
        plan.experiments.append(Experiment(number, method, cohort, name, folds, options))


def _objection(method: Method, cohort: Cohort, folds: Ints) -> dict[str, Any] | None:
    fewest = int((folds != UNUSED).sum() - np.bincount(folds[folds >= 0]).max())
    if fewest < method.k:
        return wording.remark("k_too_large", k=method.k, training=fewest)
    if method.name == "ahwdb-forest" and len(folds) * len(cohort.classes) > _MOST_FOREST_CELLS:
        return wording.remark("forest_too_large")
    return None
