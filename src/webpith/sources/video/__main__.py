"""Gets the speech model that `video.speechModel` names."""

import sys

from ...config.load import Config
from ...errors import WebpithError
from .whisper import install

try:
    print(f"The speech model is in {install(Config())}")
except WebpithError as error:
    sys.exit(f"error: {error}")
