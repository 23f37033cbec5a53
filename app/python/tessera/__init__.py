"""Fast analysis of scans, satellite scenes and ultrasound, on the GPU or the CPU. For research; not a medical device.

Each task of the command line is a function here, with its flags as keywords and its outputs as attributes:

    result = tessera.watershed(tessera.open("ct.nii.gz"), regions=30)
    numpy.asarray(result.labels)
"""

from . import _core
from .commands import apply as apply
from .commands import fetch_model as fetch_model
from .commands import gpu as gpu
from .commands import info as info
from .commands import open as open
from .commands import recipe as recipe
from .commands import sample as sample
from .commands import save as save
from .errors import Error as Error
from .errors import OutOfMemory as OutOfMemory
from .errors import TesseraWarning as TesseraWarning
from .errors import UsageError as UsageError
from .images import Image as Image
from .images import Labels as Labels
from .images import Recording as Recording
from .images import Transform as Transform
from .results import Result as Result
from .tables import Table as Table
from .tables import Text as Text
from .tasks import *  # noqa: F403

__version__ = _core.version
