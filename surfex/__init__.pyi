from surfex.model.errors import SurfexError
from surfex.model.status import Checks
from surfex.project import Project

__version__: str
__all__ = ["Checks", "Project", "SurfexError"]
