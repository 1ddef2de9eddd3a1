"""Putting the service together from its settings: sources, models and outputs."""

import dataclasses
import os
import socket
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from edgescene.cli.console import Console
from edgescene.cli.settings import Settings, live_frames
from edgescene.errors import SettingsError
from edgescene.model.archive import BUILTIN, Archive
from edgescene.model.model import Model, opened_model
from edgescene.model.vocabulary import BUILTIN_LABELS
from edgescene.normalize.methods import DEFAULT_NORMALIZER
from edgescene.service.memory import share_one_heap
from edgescene.service.model_file import TAUGHT_MODEL, ModelFile, Networks
from edgescene.service.runner import Source, run_sources
from edgescene.service.sinks import OnChange, Sink
from edgescene.service.snapshots import Snapshots
from edgescene.service.watch import Watch
from edgescene.service.watchdog import Watchdog
from edgescene.sources.live.feed import without_secrets
from edgescene.sources.live.pace import Pace
from edgescene.util.escape import for_file_name

if TYPE_CHECKING:
    from edgescene.service.teaching.teacher import Teacher


def serve(listed: list[Settings]) -> bool:
    """Run until the sources end, and return whether all went well."""
    _check_apart(listed)
    share_one_heap()
    networks = Networks()
    watches = {_watch(settings, networks): settings for settings in listed}
    sources = list(_sources(watches))
    console = Console(listed[0], list(watches))
    with ExitStack() as opened:
        opened.callback(console.finish)
        if has_sinks := any(settings.has_preview for settings in listed):
            _open_preview(watches, opened)
        for watch in watches:
            watch.listeners.append(partial(console.publish, watch.name))
        for watch, sink in _open_sinks(watches, opened):
            watch.listeners.append(sink.publish)
            has_sinks = True
        is_well = run_sources(sources, lambda: has_sinks or not console.failure)
    is_mute = console.failure and not has_sinks and not isinstance(console.failure, BrokenPipeError)
    return is_well and not is_mute


def _watch(settings: Settings, networks: Networks) -> Watch:
    def opener(archive: Archive, path: Path) -> Model:
        choice = settings.choice
        if settings.model is None and path != BUILTIN:  # taught on the page, with `labels` in it
            choice = dataclasses.replace(choice, labels=None)
        options = settings.threads, settings.normalize, settings.mount
        return opened_model(archive, path, *options, choice)

    taught = [settings.teach / TAUGHT_MODEL] if settings.teach else []
    load = partial(networks.load, opener=opener, threads=settings.threads)
    file = ModelFile([*taught, settings.model or BUILTIN], load)
    return Watch(
        settings.watch_name,
        file,
        settings.fps,
        settings.min_scene,
        settings.mount,
        settings.every_frame,
    )


def _sources(watches: dict[Watch, Settings]) -> Iterator[Source]:
    groups: dict[Hashable, list[Watch]] = {}
    for watch, settings in watches.items():
        groups.setdefault(_source_key(settings), []).append(watch)
    for group in groups.values():
        settings = watches[group[0]]
        pace = Pace(max(each.fps for each in group), settings.duration, patient=len(groups) > 1)
        yield Source(live_frames(settings, pace), pace, group)


def _source_key(settings: Settings) -> Hashable:
    return settings.camera, settings.camera_module or 0, settings.source, settings.track


def _check_apart(listed: list[Settings]) -> None:
    """Refuse watches that would get in each other's way."""
    own: dict[str, Callable[[Settings], object]] = {
        "name": lambda each: for_file_name(each.watch_name or "").casefold(),
        "snapshots folder": lambda each: each.snapshots and os.path.realpath(each.snapshots),
        "teach folder": lambda each: each.teach and os.path.realpath(each.teach),
    }
    for number, first in enumerate(listed):
        for second in listed[number + 1 :]:
            both = f"the watches {first.watch_name!r} and {second.watch_name!r}"
            for what, value in own.items():
                if value(first) and value(first) == value(second):
                    raise SettingsError(f"{both} have the same {what}; give each its own")
            shared = ["camera_tuning"] if first.camera and second.camera else []
            if _source_key(first) == _source_key(second):
                shared += ["camera_controls", "source_ca", "video_fps"]
            for key in shared:
                if getattr(first, key) != getattr(second, key):
                    raise SettingsError(
                        f"{both} must have the same {key.replace('_', '-')}; give it above the"
                        " first watch"
                    )


def _open_sinks(watches: dict[Watch, Settings], opened: ExitStack) -> Iterator[tuple[Watch, Sink]]:
    common = next(iter(watches.values()))
    if common.mqtt:
        from edgescene.service.mqtt import Mqtt  # slow to load
        from edgescene.service.mqtt.broker import Broker

        broker = Broker(common.mqtt, common.mqtt_ca)
        for watch, each in watches.items():
            camera = repr(
                (each.camera_module, without_secrets(each.source or ""), each.mount.region)
            )
            mqtt = Mqtt(broker, watch, each.name or socket.gethostname(), camera, each.mqtt_picture)
            yield watch, opened.enter_context(closing(mqtt))
    for watch, each in watches.items():
        if (folder := each.snapshots) or each.on_change:
            snapshots = Snapshots(folder, each.snapshot_limit, each.mount) if folder else None
            on_change = OnChange(snapshots, each.on_change, watch.name)
            yield watch, opened.enter_context(closing(on_change))
    if address := os.environ.get("NOTIFY_SOCKET"):
        watchdog = opened.enter_context(closing(Watchdog(address, list(watches))))
        yield from ((watch, watchdog) for watch in watches)


def _open_preview(watches: dict[Watch, Settings], opened: ExitStack) -> None:
    from edgescene.service.preview.routes import Routes  # servers are slow to load
    from edgescene.service.preview.server import Preview

    common = next(iter(watches.values()))
    # An empty token is refused, unless the environment has a real one.
    token = common.preview_token or os.environ.get("EDGESCENE_PREVIEW_TOKEN", common.preview_token)
    routes = Routes(list(watches), dict(_open_teachers(watches, opened)))
    opened.enter_context(closing(Preview(routes, common.preview_address or "", token)))


def _open_teachers(
    watches: dict[Watch, Settings], opened: ExitStack
) -> Iterator[tuple[Watch, "Teacher"]]:
    from edgescene.service.teaching.library import Library
    from edgescene.service.teaching.teacher import Teacher
    from edgescene.service.teaching.worker_process import WorkerProcess

    process = opened.enter_context(closing(WorkerProcess()))
    for watch, each in watches.items():
        if each.teach:
            library = Library(each.teach, each.teach_limit)
            builtin = None if each.model else each.choice.labels or (BUILTIN_LABELS,)
            teacher = Teacher(
                watch, library, process, each.normalize or DEFAULT_NORMALIZER, builtin
            )
            watch.listeners.append(teacher.collector.publish)
            yield watch, opened.enter_context(closing(teacher))
