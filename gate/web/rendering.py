"""Fill a page's template."""

from functools import cache

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from gate.model.plain import plain_text
from gate.model.reasons import percent
from gate.model.stratum import Stratum
from gate.reports.html import environment_of
from gate.service.story import moment
from gate.web import wording
from gate.web.access import csrf_token


@cache
def _environment() -> Environment:
    environment = environment_of("gate.web")
    environment.filters.update(
        age=wording.age,
        budget=percent,
        for_a_reviewer=wording.for_a_reviewer,
        moment=moment,
        reason_title=wording.REASON_TITLES.get,
        shown=wording.shown,
        stratum=Stratum.from_key,
    )
    return environment


def load_templates() -> None:
    """Compile them now, so that no page's first visitor waits for it."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def page(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    user = getattr(request.state, "user", None)
    shared = {
        "request": request,
        "status_code": status,
        "user": user,
        "csrf": csrf_token(request) if user else "",
    }
    return HTMLResponse(plain_text(_environment().get_template(template).render(shared | context)), status)
