"""What has changed in the database or among the flow files, whichever process changed it."""

from branchline.service.team.access import Access


class Changes:
    def __init__(self, access: Access) -> None:
        self._access = access
