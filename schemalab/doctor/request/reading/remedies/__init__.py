"""The repair that follows from a complaint and its subject, where one does."""

from collections.abc import Callable

from schemalab.doctor.request.reading.remedies.case import Case, Remedy
from schemalab.doctor.request.reading.remedies.history import reorder, respell_id
from schemalab.doctor.request.reading.remedies.removals import leave_out
from schemalab.doctor.request.reading.remedies.values import choose, clamp, fill, retype, shorten

ERROR_REMEDIES: dict[str, Callable[[Case], Remedy | None]] = {
    "leave_out": leave_out,
    "choose": choose,
    "clamp": clamp,
    "shorten": shorten,
    "respell_id": respell_id,
    "retype": retype,
    "fill": fill,
    "reorder": reorder,
}


def remedy_for(case: Case) -> Remedy | None:
    remedy = ERROR_REMEDIES.get(case.complaint.rule.remedy)
    return remedy(case) if remedy and (case.spot.is_keyword or case.spot.area != "schema") else None
