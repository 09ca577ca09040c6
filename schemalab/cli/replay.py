import click

from schemalab import limits, wire
from schemalab.cli.console import FAULT_FOUND, FINE, for_each_file, read_bytes, say, say_json
from schemalab.cli.options import json_option
from schemalab.cli.replies import print_reply
from schemalab.errors import SchemaLabError


@click.command("replay")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Decode saved response bodies, streamed or not, in any of the formats."""

    def replay(file: str) -> int:
        body = read_bytes(file, limits.REPLY_BYTES)
        decoder = wire.decode_body(body)
        reply = decoder.reply()
        if decoder.endpoint is None and not decoder.has_error_envelope:
            raise SchemaLabError(f"the format is unknown: not a reply or an error in any of {', '.join(wire.FORMATS)}")
        if as_json:
            say_json({"file": file, **reply.as_json(), "finished": reply.finished})
        else:
            say(f"{file}: {decoder.endpoint or 'an error'}{', streamed' if decoder.streamed else ''}", bold=True)
            print_reply(reply)
            if reply.error or not reply.finished:
                say(f"error: {reply.error or 'The reply ends without its final event.'}", fg="red")
        return FINE if all(choice.is_whole for choice in reply.choices) else FAULT_FOUND

    for_each_file(files, as_json, replay)
