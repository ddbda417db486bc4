"""Tells whether an English word is Mental or Physical. Only the names in `__all__` are public."""

import os as _os

from ._classifier import Classifier
from ._client import Client
from ._errors import BundleError, DeviceError, InputError, MindmatterError, ServiceError
from ._results import Result, Sense, Tag, WordSenses

__all__ = [
    "BundleError",
    "Classifier",
    "Client",
    "DeviceError",
    "InputError",
    "MindmatterError",
    "Result",
    "Sense",
    "ServiceError",
    "Tag",
    "WordSenses",
]

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
_os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
