"""Long-term memory: what flows remember and recall, and what people browse, search and correct."""

from branchline.service.memory.ranking import rank_by_keywords_only
from branchline.service.memory.service import MemoryService

__all__ = ["MemoryService", "rank_by_keywords_only"]
