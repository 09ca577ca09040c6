"""Runs a page's Python blocks in order, in one namespace. A pycon block's output must be as shown."""

import doctest
import sys

import schemalab
from tests.manual.pages import blocks

LENIENCY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(block):
    if block.language == "python":
        return [doctest.Example(f"exec({block.text!r})", "...")]
    return doctest.DocTestParser().get_examples(block.text)


def failures(page):
    runner, names = doctest.DocTestRunner(optionflags=LENIENCY), {"__name__": "__main__", "schemalab": schemalab}
    for block in blocks(page):
        if block.is_run and block.language != "console":
            test = doctest.DocTest(examples(block), names, "the page", page, block.line - 1, None)
            runner.run(test, clear_globs=False)
            names = test.globs
    return runner.failures


if __name__ == "__main__":
    sys.exit(failures(sys.argv[1]))
