"""Flow tests: conversations in NAME.test.yaml that run offline, and with no real effect."""

from branchline.service.flow_tests.reports import as_junit, as_lines
from branchline.service.flow_tests.running import CaseResult, SuiteResult, find_suites, run_file
from branchline.service.flow_tests.saving import SavedTest, save_as_test

__all__ = ["CaseResult", "SavedTest", "SuiteResult", "as_junit", "as_lines", "find_suites", "run_file", "save_as_test"]
