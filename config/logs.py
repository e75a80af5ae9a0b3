"""One JSON object a line, with nothing that a user typed or a case holds."""

import json
import logging
import traceback
from datetime import UTC, datetime


class JsonLines(logging.Formatter):
    """Text arguments and exception messages can quote a name, an address or a row, so neither is written."""

    def format(self, record: logging.LogRecord) -> str:
        arguments = record.args if isinstance(record.args, tuple) else ()
        line: dict[str, object] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": str(record.msg)
            if record.name.startswith(("apps", "config", "celery"))
            else record.funcName,
            "numbers": [argument for argument in arguments if isinstance(argument, int | float)],
        }
        if record.name == "py.warnings":  # "file:line: Category: text", of which the text may quote anything.
            line["message"] = ": ".join(record.getMessage().split(": ")[:2])
        if request := getattr(record, "request", None):
            match = getattr(request, "resolver_match", None)
            line |= {
                "message": "Request refused or failed",
                "method": request.method,
                "route": match and match.route,
            }
            line["status"] = getattr(record, "status_code", None)
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = f"{type(error).__module__}.{type(error).__qualname__}"
            line["traceback"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)
