"""The JSON API. The pages' script uses it too."""

from datetime import timedelta
from http import HTTPStatus
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from gate.errors import InputError
from gate.formats.raw import RawRecord
from gate.formats.reading import ExtractionReader
from gate.model.decision import Decision
from gate.service.oversight.monitoring import lift_suspensions
from gate.service.review.lookup import story_for
from gate.service.review.submission import Submission
from gate.service.status import Status, status_of
from gate.store.columns import now
from gate.web import schemas
from gate.web.access import Admin, AnyUser, MyDesk, ThisSite

router = APIRouter(prefix="/api", responses={"4XX": {"model": schemas.Refusal}})

Days = Annotated[int, Query(ge=1, le=366, description="The period, in UTC days up to and including today.")]


def _json(data: object) -> Response:
    return Response(orjson.dumps(data, default=str), media_type="application/json")


async def _body(request: Request, _: Admin) -> bytes:
    """Read only once the sender is known."""
    return await request.body()


@router.post("/extractions", response_model=Decision, openapi_extra={"requestBody": schemas.EXTRACTION_BODY})
def submit_extraction(body: Annotated[bytes, Depends(_body)], site: ThisSite) -> Response:
    """Decide and store one extraction (admin). Sending it again returns the same decision."""
    if site.recorder is None:
        raise HTTPException(HTTPStatus.CONFLICT, "This server decides nothing. Start it with --policy.")
    try:
        extraction = ExtractionReader(policy=site.recorder.router.policy).parse(RawRecord("request", 1, body))
    except InputError as error:
        raise InputError(f"The extraction: {error}") from error
    decision = site.recorder.decide(extraction)
    return Response(decision.model_dump_json(), media_type="application/json")


@router.get("/decisions/{name:path}", response_model=dict[str, Any])
def get_decision(name: str, site: ThisSite, user: AnyUser) -> Response:
    """Explain a document or a decision, as `gate explain --json` does. 423 until its blind audit is typed."""
    return _json(story_for(site.store, user.name, name).as_data())


@router.post("/reveals", response_model=dict[str, Any])
def reveal_decision(reveal: schemas.Reveal, site: ThisSite, admin: Admin) -> Response:
    """Explain a document before its blind audit (admin). This token can then never do that audit."""
    return _json(story_for(site.store, admin.name, reveal.id, reveal=True).as_data())


@router.get("/queue")
def list_queue(query: Annotated[schemas.QueueQuery, Query()], desk: MyDesk) -> list[schemas.QueueEntry]:
    """What waits for a person, oldest first."""
    return list(map(schemas.QueueEntry.of, desk.queue(query.wanted, after=query.after, limit=query.limit)))


@router.post("/claims")
def claim(desk: MyDesk, request: schemas.ClaimRequest | None = None) -> schemas.Claimed:
    """Lease one document. A token holds one at a time, and gives up any other."""
    request = request or schemas.ClaimRequest()
    if request.decision_id:
        desk.claim(request.decision_id)
    return schemas.Claimed(decision_id=request.decision_id or desk.claim_next(request.wanted, request.skip))


@router.delete("/claims", status_code=HTTPStatus.NO_CONTENT)
def release(desk: MyDesk) -> None:
    """Give back the document that this token holds."""
    desk.release()


@router.get("/tasks/{decision_id}")
def get_task(decision_id: str, desk: MyDesk) -> schemas.Task:
    """A claimed document, and what must be checked in it."""
    return schemas.Task.of(desk.case(decision_id))


@router.post("/reviews/{decision_id}/check")
def check_review(decision_id: str, submission: Submission, desk: MyDesk) -> schemas.CheckResult:
    """Read a review so far and recheck the totals, without saving. It renews the lease."""
    checked = desk.check(decision_id, submission)
    return schemas.CheckResult(
        problems=checked.problems,
        readings=checked.readings,
        totals=checked.totals,
        totals_in_words=checked.totals.describe() if checked.totals else None,
    )


@router.post("/reviews/{decision_id}")
def post_review(decision_id: str, submission: Submission, desk: MyDesk) -> schemas.ReviewResult:
    """Save a review, or an audit's blind answers. It needs no claim while nobody else has one."""
    return schemas.ReviewResult(status=desk.submit(decision_id, submission))


def recent_status(site: ThisSite, _: AnyUser, days: Days = 30) -> Status:
    midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
    return status_of(site.store, midnight - timedelta(days=days - 1))


RecentStatus = Annotated[Status, Depends(recent_status)]


@router.get("/status", response_model=dict[str, Any])
def get_status(status: RecentStatus) -> Response:
    """The dashboard's figures, as `gate status --json` has them."""
    return _json(status.as_data())


@router.post("/lifts", response_model=list[dict[str, Any]])
def lift(site: ThisSite, admin: Admin) -> Response:
    """End each suspension whose cell has been certified again on later audits (admin)."""
    return _json([each.as_data() for each in lift_suspensions(site.store, admin.name)])


@router.get("/openapi.json", include_in_schema=False)
def get_openapi(request: Request, _: AnyUser) -> Response:
    return _json(request.app.openapi())
