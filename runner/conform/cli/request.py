"""From the options that commands share to the engine's typed request."""

from collections.abc import Mapping
from typing import Any

from conform.common.environment import is_set
from conform.engine.request import Request, Selection, VariantFilter
from conform.system.paths import realpath


def request_from(params: Mapping[str, Any], start: str | None, reports: tuple[str, ...]) -> Request:
    """`params` is click's. An option that a command does not have keeps its default."""
    selector = params.get("selector")
    return Request(
        selection=Selection(
            selectors=params.get("selectors", ()) if selector is None else (selector,),
            start=start or ".",
            excluded=params.get("excluded", ()),
            configs=params.get("configs", ()),
            classes=params.get("classes", ()),
            guards=params.get("guards", ()),
            failed=params.get("failed", False),
            shard=params.get("shard"),
            timings=params.get("timings"),
        ),
        variants=VariantFilter(
            enabled=not params.get("no_variants"),
            name=params.get("variant"),
            seed=params.get("seed"),
            seeds=params.get("seeds") or 0,
        ),
        jobs=params.get("jobs"),
        build=not params.get("no_build"),
        subject_command=params.get("subject_command"),
        network=params.get("network"),
        keep=params.get("keep", False),
        fail_fast=params.get("fail_fast", False),
        cache=params.get("cache", False),
        allow_skips=params.get("allow_skips", False),
        strict=params.get("strict") or is_set("CONFORM_STRICT"),
        timeout_scale=params.get("timeout_scale") or 1,
        warm=params.get("warm", False),
        repeat=params.get("repeat") or 1,
        artifacts=params.get("artifacts") and realpath(params["artifacts"]),
        report_files=reports,
    )
