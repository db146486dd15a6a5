"""termchurn under Prefect. `analyze` is the flow."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termchurn.flows.analysis import analyze

__all__ = ["analyze"]

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}

# Prefect reads its settings when it is imported, and every server or run that it starts inherits them.
os.environ.update(NO_TELEMETRY)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line can look for a server, and start one, before it pays for Prefect.
    if name != "analyze":
        raise AttributeError(f"module 'termchurn.flows' has no attribute {name!r}")
    from termchurn.flows.analysis import analyze

    return analyze
