"""The web page's rule on who may call it, put in front of Prefect and MLflow.

CORS settings would not do: they stop neither a plain POST, a WebSocket nor a name pointed at 127.0.0.1.
"""

from starlette.types import Message, Receive, Scope, Send

from nightcast.web.guard import Guard

# Both UIs need inline scripts. Neither may load anything from, or report anything to, another host.
_POLICY = (b"content-security-policy", b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:")


class ServiceGuard(Guard):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], _POLICY]
            await send(message)

        # A WebSocket has no method, and never merely opens a page.
        refusal = None if scope["type"] == "lifespan" else self._refusal({"method": "POST", **scope})
        await (refusal or self.app)(scope, receive, send_with_policy)
