"""Low-level failures and HTTP statuses as typed errors that say whether a retry helps."""

import errno
import re
import ssl
from collections.abc import Iterator
from http import HTTPStatus

from ..errors import Kind, WebpithError
from .messages import Response

# h11 has one exception for a reply that is cut short and for one that is malformed.
_MALFORMED = re.compile(
    r"illegal (header|status)|Receive buffer too long|(bad|conflicting) Content|Only Transfer"
)


def _chain(error: BaseException, depth: int = 8) -> Iterator[BaseException]:
    yield error
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for inner in (*grouped, error.__cause__ or error.__context__, *error.args[:1]):
        if depth and isinstance(inner, BaseException):
            yield from _chain(inner, depth - 1)


def connection_error(error: Exception, peer: str) -> WebpithError:
    """Name what went wrong with `peer`, which is a host or "the proxy HOST"."""
    if _MALFORMED.match(str(error)):
        return WebpithError(
            f"The reply of {peer} is not valid HTTP, or its headers are over 100 KB ({str(error)[:120]}). "
            "A retry will not help; try another source.",
            Kind.INVALID_RESPONSE,
        )
    message = f"The connection to {peer} broke ({str(error)[:120] or 'closed early'}). A retry may help."
    for cause in _chain(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            message = (
                f"The certificate of {peer} is not trusted: {cause.verify_message}. A retry will not help. "
                "For a company's own CA, add it to the system store or set SSL_CERT_FILE."
            )
        elif isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
            message = f"TLS with {peer} failed ({cause.reason}). A retry will not help; is it plain http?"
        elif isinstance(cause, ConnectionRefusedError):
            message = (
                f"Connection refused by {peer}. Check the port; a retry helps only once the server is up."
            )
        elif isinstance(cause, OSError) and cause.errno in (errno.ENETUNREACH, errno.EHOSTUNREACH):
            message = f"No network route to {peer}. Retry once online."
        elif isinstance(cause, OSError) and cause.errno in (errno.EMFILE, errno.ENFILE):
            message = f"Too many open files to reach {peer}. Make fewer calls at once, or raise `ulimit -n`."
        else:
            continue
        break
    return WebpithError(message, Kind.NETWORK)


def status_error(response: Response) -> WebpithError:
    """What an error status from a web site means for someone who wanted the page."""
    status, wait = response.status, response.retry_after
    later = "Retry later." if wait is None else f"Retry after {wait:.0f} s."
    if status in (404, 410):
        kind, advice = Kind.NOT_FOUND, "A retry will not help; search for the page instead."
    elif status in (401, 407):
        who = "page" if status == 401 else "proxy"
        kind, advice = Kind.AUTH, f"The {who} needs a login; a retry will not help."
    elif status in (402, 403, 451, 999):
        kind, advice = Kind.BLOCKED, "The site refused us; a retry will not help. Try another source."
    elif status == 429:
        kind, advice = Kind.QUOTA, f"The site limits our rate. {later}"
    elif status in (408, 425) or 500 <= status < 600:
        kind, advice = Kind.TRANSIENT, f"The site failed. {later}"
    else:
        kind, advice = Kind.INVALID_RESPONSE, "Check the address; a retry will not help."
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
    return WebpithError(f"HTTP {status}{phrase}. {advice}", kind, status=status, retry_after=wait)
