"""Thought signatures, which Google's models want back with their calls in whichever format."""

from schemalab.wire.body.fault import Fault, Mend
from schemalab.wire.body.layout import Half

UNCHECKED = "skip_thought_signature_validator"  # Google's stand-in, for calls that its models did not make


def missing_signature(call: Half, is_current: bool, mend: Mend, field: str) -> Fault:
    rule = "no-thought-signature" if is_current else "no-old-thought-signature"
    return Fault(rule, call.pointer, mend, name=call.named.get("name"), field=field)
