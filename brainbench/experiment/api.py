"""Running a study, for the command line and for notebooks."""

import dataclasses
import functools
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from joblib import cpu_count

from brainbench.data.sources import load_all
from brainbench.errors import InputError, suggest
from brainbench.experiment.config import Config, load_config, make_config
from brainbench.experiment.models import resolve_models
from brainbench.experiment.observer import Observer
from brainbench.experiment.plan import Plan, make_plan
from brainbench.experiment.runner import Runner, Workers
from brainbench.experiment.schedule import Schedule, Work, outstanding
from brainbench.experiment.workers.local import LocalWorkers
from brainbench.store import csv_files, database
from brainbench.store.database import Store
from brainbench.store.folder import STORE_NAME, assemble_study, holding, is_result_folder
from brainbench.store.study import Gap, Study


def run(
    config: str | Path | Mapping[str, Any] | Config,
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    data_dir: str | Path | None = None,
    source: str | None = None,
    scheduler: str | None = None,
    save_predictions: bool = False,
    observer: Observer | None = None,
) -> Study:
    """Compute what the folder `out` lacks of a study, and return the whole study.

    `config` is a file, the name of a shipped config, or a config's content. A cell that fails
    raises nothing: it is listed in the study's `gaps`.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, but it should be at least 1.")
    if not isinstance(config, Config):
        config = make_config(dict(config)) if isinstance(config, Mapping) else load_config(config)
    observer = observer or Observer()
    folder = result_folder(config, out)
    plan = _plan(config, data_dir, source, observer, fetch=True)
    manifest = plan.manifest.to_json()
    if not is_result_folder(folder):
        csv_files.refuse_to_replace_others(folder)
    with closing(_workers(jobs, scheduler, observer)) as workers, holding(folder) as store:
        work = outstanding(plan, store, save_predictions)
        observer.planned(plan, work)
        exported = store.is_exported(manifest) and (folder / csv_files.FOLDS_NAME).exists()
        if exported and not work and not save_predictions:
            return assemble_study(store, plan.manifest)
        store.begin_run(manifest, [key for each in work for key in each.cell.keys])
        # Until it is written again it would pass for this config's.
        (folder / csv_files.FOLDS_NAME).unlink(missing_ok=True)
        schedule = Schedule(plan, work, save_predictions)
        try:
            Runner(plan, schedule, store, folder, observer).run(workers)
        except KeyboardInterrupt:
            workers.close()
            _export(plan, store, folder)
            raise
        return _with_lost_predictions(_export(plan, store, folder), work, store)


def rehearse(
    config: Config,
    out: Path | None,
    data_dir: Path | None,
    source: str | None,
    save_predictions: bool,
) -> tuple[Plan, list[Work]]:
    """What `run` would do. Nothing is downloaded or written."""
    plan = _plan(config, data_dir, source, Observer(), fetch=False)
    with database.reading(result_folder(config, out) / STORE_NAME) as store:
        return plan, outstanding(plan, store, save_predictions)


def result_folder(config: Config, out: str | Path | None) -> Path:
    return Path(out) if out else Path("results") / config.name


def _plan(
    config: Config, data_dir: str | Path | None, source: str | None, observer: Observer, fetch: bool
) -> Plan:
    models = resolve_models(config)
    names = [model.record.name for model in models]
    if (control := config.stats.control) and control not in names:
        problem = f"no model is {control!r}. {suggest(control, names)}"
        raise config.error(("stats", "control"), problem)
    options = config.source_options(Path(data_dir) if data_dir else None, source)
    found = load_all(config.datasets, options, fetch=fetch, progress=observer.loading)
    return make_plan(config, models, found)


def _workers(jobs: int | None, scheduler: str | None, observer: Observer) -> Workers:
    if scheduler:
        from brainbench.experiment.workers.cluster import ClusterWorkers

        return ClusterWorkers(scheduler, observer.note)

    @functools.cache
    def on_compile(model: str) -> None:
        observer.note(f"Compiling for {model}. This happens once.")

    return LocalWorkers(jobs or cpu_count(), on_compile)


def _export(plan: Plan, store: Store, folder: Path) -> Study:
    study = assemble_study(store, plan.manifest)
    csv_files.write_scores(folder, study)
    datasets = {dataset.name: dataset for dataset in plan.datasets}
    csv_files.write_predictions(folder, store, plan.manifest, datasets)
    store.mark_exported()
    return study


def _with_lost_predictions(study: Study, work: list[Work], store: Store) -> Study:
    """A finished cell can fail when it runs again for its predictions. This run must say so."""
    failures, known = store.failures(), {(gap.dataset, gap.model) for gap in study.gaps}
    gaps = list(study.gaps)
    for each in work:
        names = each.cell.dataset.name, each.cell.model.record.name
        if (failure := failures.get(each.cell.keys[0])) and names not in known:
            gaps.append(Gap(*names, failure.kind, failure.message, failure.details))
    return dataclasses.replace(study, gaps=tuple(gaps))
