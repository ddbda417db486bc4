"""Tags English words, alone or in their sentences. Only the names in `__all__` are public."""

import os as _os

from ._classifier import Classifier
from ._client import Client
from ._errors import BundleError, DeviceError, InputError, MindmatterError, ServiceError
from ._results import Result, Sense, Tag, TextResult, TextWord, WordSenses, WordTag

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
    "TextResult",
    "TextWord",
    "WordSenses",
    "WordTag",
]

# ONNX Runtime reports usage to its maker unless this is set before it is imported.
_os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
