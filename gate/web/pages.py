"""The pages. They only read: whatever changes something goes through the API."""

from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from gate.model.stratum import Stratum
from gate.service.review.lookup import source_of, story_for
from gate.store.columns import now
from gate.store.tallies import stratum_keys
from gate.store.trends import routes_by_day
from gate.store.waiting import QueueFilter, count_waiting
from gate.web.access import AnyUser, MyDesk, ThisSite
from gate.web.api import Days, RecentStatus
from gate.web.rendering import page
from gate.web.schemas import QueueEntry
from gate.web.screen import screen_of
from gate.web.source_view import source_view
from gate.web.wording import REASON_TITLES

router = APIRouter(include_in_schema=False)

AUDITS = "audit"
"""Stands among the reasons in the queue's filter."""
_ROWS = 50
_COUNTED_UP_TO = 10_000


async def _wanted(stratum: str = "", reason: str = "") -> QueueFilter:
    return QueueFilter(stratum or None, None if reason == AUDITS else reason or None, reason == AUDITS)


Wanted = Annotated[QueueFilter, Depends(_wanted)]


def _as_query(wanted: QueueFilter) -> str:
    given = {"stratum": wanted.stratum, "reason": AUDITS if wanted.audits_only else wanted.reason}
    return urlencode({name: value for name, value in given.items() if value})


@router.get("/")
async def home() -> Response:
    return RedirectResponse("/queue", HTTPStatus.SEE_OTHER)


@router.get("/login")
def login(request: Request) -> Response:
    return page(request, "login.html")


@router.get("/queue")
def queue(
    request: Request,
    site: ThisSite,
    desk: MyDesk,
    wanted: Wanted,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Response:
    entries = list(map(QueueEntry.of, desk.queue(wanted, after=after, limit=_ROWS)))
    count = len(entries)
    with site.store.read() as connection:
        # Counting goes on from where the page ends, so that a rare reason costs one pass over the queue.
        if count == _ROWS:
            count += count_waiting(connection, wanted, _COUNTED_UP_TO, after=entries[-1].position)
        strata = {key: Stratum.from_key(key) for key in sorted(stratum_keys(connection).values())}
    return page(
        request,
        "queue.html",
        entries=entries,
        more=count > _ROWS,
        after=after,
        count=f"Over {_COUNTED_UP_TO:,}" if count > _COUNTED_UP_TO else f"{count:,}",
        strata=strata,
        reasons={AUDITS: "Random audit"} | REASON_TITLES,
        wanted=wanted,
        query=_as_query(wanted),
    )


@router.get("/review/{decision_id}")
def review(decision_id: str, request: Request, site: ThisSite, desk: MyDesk) -> Response:
    screen = screen_of(desk.case(decision_id), site.images)
    return page(request, "review.html", screen=screen)


@router.get("/explain")
def explain(
    name: Annotated[str, Query(alias="id")], request: Request, site: ThisSite, user: AnyUser
) -> Response:
    story = story_for(site.store, user.name, name.strip())
    stored = story.shown[-1]
    decision = stored.decision()
    return page(
        request,
        "explain.html",
        stored=stored,
        decision=decision,
        reviews=[each for each in story.reviews if each.decision_seq == stored.seq],
        others=sorted([*story.shown[:-1], *story.others]),
        source=source_view(
            stored.decision_id, source_of(site.store, stored.decision_id), decision, site.images
        ),
    )


@router.get("/dashboard")
def dashboard(request: Request, site: ThisSite, status: RecentStatus, days: Days = 30) -> Response:
    with site.store.read() as connection:
        daily = routes_by_day(connection, status.since.date())
    health = {part.stratum: part for part in status.health.strata}
    return page(
        request, "dashboard.html", status=status, health=health, daily=daily, days=days, today=now().date()
    )
