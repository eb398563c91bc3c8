"""One HTML page about a home and its tournaments."""

from famml_tools.report.page import write_report

__all__ = ["write_report"]
