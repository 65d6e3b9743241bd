"""Page images, from the one folder that the server was given."""

from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from gate.service.review.lookup import source_of
from gate.web.access import AnyUser, ThisSite

router = APIRouter(prefix="/api")

# SVG and PDF can carry scripts, so they are not served.
_MEDIA_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
}


def image_file(folder: Path | None, named: str) -> Path | None:
    """The image that a record names, unless the path, or a link along it, leads out of the folder."""
    if folder is None:
        return None
    try:
        root = folder.resolve()
        # Looked at before resolving too, since on Windows merely opening a network path sends credentials.
        if not any((root / named).is_relative_to(base) for base in (root, folder.absolute())):
            return None
        path = (root / named).resolve()
        return (
            path
            if path.is_relative_to(root) and path.suffix.lower() in _MEDIA_TYPES and path.is_file()
            else None
        )
    except (OSError, RuntimeError, ValueError):
        return None


@router.get("/images/{decision_id}/{page}", response_class=FileResponse)
def get_image(decision_id: str, page: int, site: ThisSite, _: AnyUser) -> FileResponse:
    """The image of one page, counted from 1."""
    source = source_of(site.store, decision_id)
    path = (
        image_file(site.images, source.images[page - 1])
        if source and 0 < page <= len(source.images)
        else None
    )
    if path is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "The server's image folder has no image for this page.")
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix.lower()])
