"""Remedies for the subschemas that accept everything or nothing."""

from schemalab.doctor.fix.draft import REFERENCES, Edit, Node, Outcome, remedy
from schemalab.doctor.keywords import UNIONS, members_of, properties_of
from schemalab.doctor.scan import Site
from schemalab.text import pointer


@remedy(REFERENCES)
def remove_impossible(edit: Edit) -> Outcome | None:
    """Only an optional property or one branch of several can do without a schema that nothing matches."""
    site = edit.site
    holder = site.parent.node if site.parent else {}
    name = pointer.last(site.place)
    if properties_of(holder).get(name) is edit.node and name not in members_of(holder, "required"):
        holder["properties"][name] = False
        return Outcome(f"Wrote `{name}` as `false`, since nothing matches it.", "keeps")
    branches = members_of(holder, site.held_by) if site.held_by in UNIONS else []
    if 0 < len(others := [branch for branch in branches if branch is not edit.node]) < len(branches):
        holder[site.held_by] = others
        return Outcome("Removed a branch that nothing matches.", "keeps")
    return None


def spell_out(site: Site) -> Outcome | None:
    """For providers that take neither `true` nor `false`."""
    if site.parent is None:
        return None
    holder: Node = site.parent.node
    keyword, *key = pointer.split(site.place.removeprefix(site.parent.place))
    members = holder.get(keyword)
    if isinstance(members, list) and not (key and members[int(key[0]) : int(key[0]) + 1] == [site.node]):
        return None  # an earlier edit has moved it; the next round finds it again
    if site.node is True:
        if isinstance(members, list):
            members[int(key[0])] = holder.kin()
        elif key and isinstance(members, dict):
            members[key[0]] = holder.kin()
        else:
            holder[keyword] = holder.kin()
        return Outcome("Wrote `true` as `{}`.", "keeps")
    if keyword == "items" and members is False and "prefixItems" not in holder:
        holder.swap(["items"], {"items": holder.kin({"type": "null"}), "maxItems": 0})
        return Outcome("Wrote `items: false` as `maxItems: 0`.", "keeps")
    if keyword == "properties" and isinstance(members, dict) and key[0] not in members_of(holder, "required"):
        members[key[0]] = holder.kin({"type": "null"})
        holder.shape.absent.add(key[0])
        return Outcome(f"Let the forbidden `{key[0]}` be null, which stands for leaving it out.", "reshapes")
    if keyword in ("anyOf", "oneOf") and isinstance(members, list):
        possible = [member for member in members if member is not False]
        if possible and len(possible) < len(members):
            holder[keyword] = possible
            return Outcome("Removed a branch that nothing matches.", "keeps")
    return None
