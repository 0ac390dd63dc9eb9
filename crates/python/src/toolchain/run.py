"""Runs tests for Lacuna, and writes their results as JUnit XML.

Usage: run.py REPORT [--coverage] pytest|unittest|django ARGUMENT...
"""

import importlib.util
import os
import runpy
import sys
import time
import unittest
from typing import Any
from xml.etree import ElementTree

NO_TESTS = 5


def record_unittest(suite: ElementTree.Element) -> None:
    """Makes every result of unittest's text runner add its tests to `suite`."""
    result: Any = unittest.TextTestResult
    started: dict[str, float] = {}

    def case_of(test: Any) -> ElementTree.Element:
        test = getattr(test, "test_case", test)
        unit, _, name = test.id().rpartition(".")
        if not isinstance(test, unittest.TestCase) or unit.startswith("unittest.loader"):
            unit = ""
        seconds = time.perf_counter() - started.get(test.id(), time.perf_counter())
        return ElementTree.SubElement(suite, "testcase", classname=unit, name=name, time=f"{seconds:.3f}")

    def watch(method: str, tag: str) -> None:
        original = getattr(result, method)

        def note(self: Any, test: Any, *details: Any) -> None:
            original(self, test, *details)
            error = details[-1] if details and isinstance(details[-1], tuple) else None
            if method == "startTest":
                started[test.id()] = time.perf_counter()
            elif tag == "failure" and error:
                failure = ElementTree.SubElement(case_of(test), tag, message=ascii(str(error[1]))[1:-1])
                failure.text = "".join(it for it in self._exc_info_to_string(error, test) if it >= " " or it == "\n")
            elif tag == "skipped":
                ElementTree.SubElement(case_of(test), tag)
            elif method != "addSubTest":
                case_of(test)

        setattr(result, method, note)

    for method in ("startTest", "addSuccess", "addExpectedFailure"):
        watch(method, "")
    for method in ("addFailure", "addError", "addSubTest"):
        watch(method, "failure")
    watch("addSkip", "skipped")


def run(runner: str, arguments: list[str], report: str) -> None:
    if runner == "pytest":
        sys.argv = ["pytest", f"--junitxml={report}", "-Wignore::pytest.PytestConfigWarning", *arguments]
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)
        return
    suite = ElementTree.Element("testsuite")
    record_unittest(suite)
    try:
        if runner == "django":
            sys.argv = ["manage.py", "test", "--noinput", *arguments]
            runpy.run_path("manage.py", run_name="__main__")
        else:
            unittest.main(module=None, argv=["unittest", *arguments])
    finally:
        ElementTree.ElementTree(suite).write(report, encoding="utf-8")


def main() -> None:
    report, *words = sys.argv[1:]
    sys.path[0] = os.getcwd()
    measures = words[0] == "--coverage"
    runner, *arguments = words[measures:]
    if not measures or not importlib.util.find_spec("coverage"):
        run(runner, arguments, report)
        return
    import coverage

    measurement = coverage.Coverage(branch=True, data_file=None, source=[os.getcwd()], config_file=False)
    measurement.start()
    try:
        run(runner, arguments, report)
    finally:
        measurement.stop()
        measurement.xml_report(outfile=os.path.abspath("coverage.xml"), ignore_errors=True, omit=["*/site-packages/*"])


if __name__ == "__main__":
    try:
        main()
    except SystemExit as ending:
        # A project may have no tests yet.
        if ending.code != NO_TESTS:
            raise
