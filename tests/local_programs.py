"""Stand-ins for the server programs that cannot run here, answering as their source and their users' reports show."""

from tests.servers import completion, serve


def _listing(owner, *ids):
    return {"object": "list", "data": [{"id": each, "object": "model", "owned_by": owner} for each in ids]}


def lm_studio(models=("text-embedding-nomic-embed-text-v1.5", "qwen/qwen3-4b"), locked=False):
    def respond(request):
        if locked:
            return request.reply({"error": {"message": "An LM Studio API token is required to make requests."}}, 401)
        if request.path == "/v1/models":
            return request.reply(_listing("organization_owner", *models))
        return request.reply({"error": f"Unexpected endpoint or method. (GET {request.path})"})

    return serve(respond)


def vllm(models=("Qwen/Qwen3-8B",), locked=False):
    def respond(request):
        if request.path == "/metrics":
            request.begin(content_type="text/plain")
            return request.wfile.write(b"# HELP python_info Python\n# HELP vllm:num_requests_running Running\n")
        if not request.path.startswith("/v1"):
            return request.reply({"detail": "Not Found"}, 404)
        if locked:
            return request.reply({"error": "Unauthorized"}, 401)
        if request.command == "POST":
            return request.reply(completion('{"name": "Priya", "age": 30, "city": "Pune"}'))
        return request.reply(_listing("vllm", *models))

    return serve(respond)


def compatible(*models):
    return serve(lambda request: request.reply(_listing("somebody", *models)))


def ports_of(*servers):
    return ",".join(str(server.server_port) for server in servers)
