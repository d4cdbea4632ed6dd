"""Run the bundled networks."""

from functools import cache
from pathlib import Path
from typing import Any

from inkdex.store.records import Array


def run_network(path: Path, batch: Array) -> list[Array]:
    """The outputs of the ONNX network at `path`, for its one input."""
    session = _session(path)
    outputs: list[Array] = session.run(None, {session.get_inputs()[0].name: batch})
    return outputs


@cache
def _session(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pages are spread over the cores already
    options.enable_mem_pattern = False  # which pays only for inputs of one size
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
