"""Who the users are, and what each may do."""

from branchline.service.team.members import Team

__all__ = ["Team"]
