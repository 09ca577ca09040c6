"""`for_each_file` for work that takes the processor: hundreds of files are shared among its cores."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import NoReturn

import click

from schemalab.cli.console import FINE, for_each_file

_FILES_A_WORKER = 150  # fewer do not repay its start
_MAX_WORKERS = 8
_BATCH = 10

_Run = Callable[[Sequence[str]], NoReturn]
_Printed = tuple[bytes, str, int]  # standard output, standard error and the status


def for_many_files(files: Sequence[str], as_json: bool, handle: Callable[[str], int]) -> NoReturn:
    run: _Run = partial(for_each_file, as_json=as_json, handle=handle)
    usual = gc.get_threshold()
    gc.set_threshold(100_000)  # schemas are trees, so at its usual pace the collector takes a tenth of the time in vain
    try:
        if (workers := _workers(files)) < 2:
            run(files)
        worst = FINE
        for output, errors, status in _in_parallel(files, run, workers):
            click.echo(output, nl=False)
            click.echo(errors, nl=False, err=True)
            worst = max(worst, status)
        sys.exit(worst)
    finally:
        gc.set_threshold(*usual)


def _workers(files: Sequence[str]) -> int:
    """Workers are forked, and can neither read standard input nor colour a terminal. They write UTF-8."""
    if sys.platform != "linux" or "-" in files or sys.stdout.isatty() or sys.stdout.encoding != "utf-8":
        return 1
    return min(len(os.sched_getaffinity(0)), len(files) // _FILES_A_WORKER, _MAX_WORKERS)


def _in_parallel(files: Sequence[str], run: _Run, workers: int) -> Iterator[_Printed]:
    from schemalab.cli.forking import MAX_ITEMS, forked_map

    yield _printed(run, files[:1])  # which loads the rules, once for all workers
    gc.freeze()  # what is loaded stays for good: no worker copies it, and no collection goes through it at exit
    batches = [files[start : start + _BATCH] for start in range(1, len(files), _BATCH)]
    for start in range(0, len(batches), MAX_ITEMS):
        yield from forked_map(partial(_printed, run), batches[start : start + MAX_ITEMS], workers)


def _printed(run: _Run, files: Sequence[str]) -> _Printed:
    output = io.BytesIO()
    encoder = io.TextIOWrapper(output, "utf-8", sys.stdout.errors, write_through=True)
    with redirect_stdout(encoder), redirect_stderr(io.StringIO()) as errors:
        try:
            run(files)
        except SystemExit as ending:
            return output.getvalue(), errors.getvalue(), int(ending.code or FINE)
