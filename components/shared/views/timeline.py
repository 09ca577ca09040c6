"""A stream's phases, gaps and first delta along one time axis."""

from markupsafe import Markup

from components.shared.views.basics import clip, duration, join, table
from schemalab.text.plural import count
from schemalab.wire.timeline import Timeline, describe_step

_TICKS = 150  # a track is no more positions wide than this, however many events there are


def timeline_chart(timeline: Timeline, seconds: float) -> Markup:
    """A pasted stream has no times, so its axis counts events."""
    steps = timeline.steps
    is_timed = seconds > 0
    width = seconds if is_timed else max(len(steps), 1)

    def bar(start: float, end: float, kind: str = "") -> Markup:
        html = Markup('<i class="{}" style="left:{:.1f}%;width:{:.1f}%"></i>')
        return html.format(kind, min(99.5, 100 * start / width), 100 * (end - start) / width)

    def track(name: str, tone: str, bars: Markup) -> Markup:
        return Markup('<span>{}</span><div class="track {}">{}</div>').format(clip(name, 40), tone, bars)

    tracks = []
    if is_timed and timeline.first_delta is not None:
        waiting = bar(0, timeline.first_delta, "span") + bar(timeline.first_delta, timeline.first_delta)
        tracks.append(track(f"first delta, {duration(timeline.first_delta)}", "note", waiting))
    for phase in timeline.phases[:20]:
        moments = [steps[step].seconds if is_timed else step for step in phase.steps]
        ticks = {int(moment / width * _TICKS): moment for moment in moments}.values()
        bars = bar(moments[0], moments[-1], "span") + join(bar(moment, moment) for moment in ticks)
        tracks.append(track(phase.label, {"text": "good", "reasoning": "note"}.get(phase.label, "info"), bars))
    if gaps := timeline.gaps():
        longest = duration(max(end - start for start, end in gaps))
        tracks.append(track(f"gaps, longest {longest}", "warn", join(bar(*gap) for gap in gaps)))
    axis = Markup('<span></span><div class="axis quiet"><span>0</span><span>{}</span></div>')
    end = duration(seconds) if is_timed else count(len(steps), "event")
    return Markup('<div class="timeline">{}{}</div>').format(join(tracks), axis.format(end))


def latest_events(timeline: Timeline, most: int = 6) -> Markup:
    first = max(0, len(timeline.steps) - most)
    rows = (
        (number, duration(step.seconds), len(step.raw), step.name, describe_step(step))
        for number, step in enumerate(timeline.steps[first:], first + 1)
    )
    return table(["#", "Time", "Bytes", "Event", "Meaning"], rows)
