"""Wait for async work from ordinary code, in a notebook too."""

import asyncio
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any


def wait_for[Result](work: Coroutine[Any, Any, Result]) -> Result:
    running = asyncio.run_coroutine_threadsafe(work, _own_loop())
    try:
        return running.result()
    finally:
        running.cancel()  # After an interrupt, it would go on calling the model.


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """A kernel's own loop is busy with the cell. One loop serves all runs, since clients keep connections."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="labkit-async", daemon=True).start()
    return loop
