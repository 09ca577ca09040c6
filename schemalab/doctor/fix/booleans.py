"""The remedy for `true` and `false` as subschemas, for providers that take only objects."""

from schemalab import pointer
from schemalab.doctor.fix.draft import Node, Outcome
from schemalab.doctor.keywords import required_of
from schemalab.doctor.scan import Site


def spell_out(site: Site) -> Outcome | None:
    if site.parent is None:
        return None
    holder: Node = site.parent.node
    keyword, *key = pointer.split(site.place.removeprefix(site.parent.place))
    members = holder.get(keyword)
    if site.node is True:
        if isinstance(members, list):
            holder[keyword] = [holder.kin() if member is True else member for member in members]
        elif key and isinstance(members, dict):
            members[key[0]] = holder.kin()
        else:
            holder[keyword] = holder.kin()
        return Outcome("Wrote `true` as `{}`.", "keeps")
    if keyword == "items" and members is False and "prefixItems" not in holder:
        holder.swap(["items"], {"items": holder.kin({"type": "null"}), "maxItems": 0})
        return Outcome("Wrote `items: false` as `maxItems: 0`.", "keeps")
    if keyword == "properties" and isinstance(members, dict) and key[0] not in required_of(holder):
        members[key[0]] = holder.kin({"type": "null"})
        holder.shape.absent.add(key[0])
        return Outcome(f"Let the forbidden `{key[0]}` be null, which stands for leaving it out.", "reshapes")
    if keyword in ("anyOf", "oneOf") and isinstance(members, list):
        possible = [member for member in members if member is not False]
        if possible and len(possible) < len(members):
            holder[keyword] = possible
            return Outcome("Removed a branch that nothing matches.", "keeps")
    return None
