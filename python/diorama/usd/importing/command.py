"""`python -m diorama.usd import`, which `diorama import` runs for a USD stage."""
import argparse
import json

from ..console import Console
from .conversion import run_import


def main(argv: list[str]) -> int:
    """Raises a DioramaError if the import fails."""
    parser = argparse.ArgumentParser("python -m diorama.usd import", description="Bring in a USD stage.")
    parser.add_argument("source", metavar="SOURCE", help="a .usda, .usdc, .usd or .usdz file")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument("--json", action="store_true", help="print the report and the diagnostics as JSON lines")
    arguments = parser.parse_args(argv)

    console = Console(arguments.json)
    try:
        report = run_import(arguments.source, arguments.output, console.progress)
    finally:
        console.clear_progress()
    console.report(report.warnings)
    print(json.dumps(report.details) if arguments.json else report)
    return 0
