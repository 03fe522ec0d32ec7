"""`python -m diorama.usd import|export …`, which `diorama import` and `diorama export` run for USD files."""
import signal
import sys
from importlib import import_module

from ..errors import DioramaError, failure
from . import require_openusd
from .console import Console

_COMMANDS = {"import": "importing", "export": "exporting"}


def main(argv: list[str]) -> int:
    """The exit status: 0 when done, 1 on failure, and 2 for wrong usage."""
    if not argv or argv[0] not in _COMMANDS:
        print("error[usage]: the first word is import or export", file=sys.stderr)
        return 2
    try:
        require_openusd()
        return int(import_module(f"diorama.usd.{_COMMANDS[argv[0]]}.command").main(argv[1:]))
    except KeyboardInterrupt:
        return 130
    except DioramaError as error:
        problem = error
    except MemoryError:
        problem = failure("limit", f"there is not enough memory for this {argv[0]}")
    except Exception as error:
        problem = failure("internal", f"the {argv[0]} stopped at {type(error).__name__}: {' '.join(str(error).split())}; "
                                      "please report this, with the file")
    options = argv[:argv.index("--")] if "--" in argv else argv
    Console(as_json="--json" in options).report(problem.diagnostics)
    return 1


if __name__ == "__main__":
    # A reader such as `head -1` ends this program quietly, as it does any other.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main(sys.argv[1:]))
